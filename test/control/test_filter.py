"""Attacks on the guarantee in docs/safety.md: no at-fault contact, whoever asks for what."""

import math

import numpy as np
import pytest
from support import scenario

from covey.control.signals import Mode, Reason
from covey.control.tick import guard, tick
from covey.scenario.generators import generate
from covey.scenario.scenery import obstacle_body
from covey.sim.mission import Mission

FAULTS = {
    "none": {},
    "silent": {"faults": {"silent": [f"tb3_{k}" for k in range(5)]}},
    "misreported": {"faults": {"report_error": 0.2}},
    "harsh": {
        "faults": {"radio_loss": 0.3, "radio_delay": 0.3, "scan_gaps": 0.1},
        "lidar": {"dropout": 0.52},
    },
    "burger": {"model": "burger"},
}


def at_random(random, mission, last):
    change = random.random((len(last), 1)) < 0.04
    return np.where(change, random.uniform((-0.6, -3), (0.6, 3), last.shape), last)


def charge(mission, bearings):
    """Go at these bearings flat out, nose or tail first."""
    backward = np.cos(bearings) < 0
    turn = (bearings + math.pi * backward + math.pi) % math.tau - math.pi
    return np.column_stack([np.where(backward, -1.0, 1.0), 6 * turn])


def at_the_nearest_thing(random, mission, last):
    ranges = mission.sensed.ranges
    return charge(mission, np.radians(np.where(ranges > 0, ranges, 9).argmin(1)))


def at_a_teammate(random, mission, last):
    bases = mission.stage.bases
    offsets = [np.roll(bases[axis], 1) - bases[axis] for axis in "yx"]
    return charge(mission, np.arctan2(*offsets) - bases["yaw"])


def tail_swinging(random, mission, last):
    if mission.steps // 60 % 2:
        return np.tile([0.0, 3.0 if mission.steps // 120 % 2 else -3.0], (len(last), 1))
    return at_the_nearest_thing(random, mission, last)


def crowded(family, seed, **keys):
    random, obstacles = np.random.default_rng(seed), generate(family, seed)
    points = random.uniform((3, -2.5), (7, 1.5), (300, 2))
    room = np.min([obstacle_body("", o).distances(points) for o in obstacles], 0)
    starts = []
    for point in points[room > 0.3].tolist():
        if len(starts) < 5 and all(math.dist(point, start[:2]) > 0.65 for start in starts):
            starts.append((*point, random.uniform(-3, 3)))
    return scenario(starts, world={"generate": {"family": family, "seed": seed}}, **keys)


def attack(mission, driver, seed, seconds=30):
    """Let `driver` overrule every law. Return the least clearance, and the distance driven."""
    random, stage = np.random.default_rng(seed), mission.stage
    request, least, driven = np.zeros((len(stage.bases), 2)), math.inf, 0
    while mission.time < seconds:
        sensed = mission.sense()
        _, _, trace = tick(mission.params, mission.state, sensed)
        request = driver(random, mission, request)
        mission.act(guard(mission.params, mission.state, sensed, request.copy(), trace), trace)
        least = min(least, stage.bases["clearance"].min())
        driven += abs(stage.bases["v"]).mean() / 20
        if stage.referee.outcome == "contact":
            break
    return least, driven


@pytest.mark.parametrize("driver", [at_random, at_the_nearest_thing, at_a_teammate, tail_swinging])
@pytest.mark.parametrize("fault", FAULTS)
def test_no_driver_can_cause_a_contact(policy, driver, fault):
    driven = 0
    for seed, family in enumerate(["clutter", "posts", "doors"] * 2):
        mission = Mission(crowded(family, seed, **FAULTS[fault]), policy, "safe", seed)
        least, distance = attack(mission, driver, seed)
        assert least > 0, (family, seed)
        driven += distance
    assert driven > 2


@pytest.mark.parametrize("fault", ["silent", "misreported"])
@pytest.mark.parametrize("yaw", [0, 1, math.pi])
def test_a_lone_teammate_dead_ahead_is_kept_clear_of(policy, fault, yaw):
    faults = {"silent": ["tb3_0", "tb3_1"]} if fault == "silent" else {"report_error": 0.2}
    mission = Mission(scenario([(0, 0, 0), (1.5, 0, yaw)], faults=faults), policy, "safe", 0)
    assert 0.04 < attack(mission, lambda *_: np.array([[0.26, 0], [0, 0]]), 0, 15)[0] < 0.3


@pytest.mark.parametrize("driver", [at_random, at_the_nearest_thing, at_a_teammate])
def test_without_the_filter_the_same_drivers_crash(policy, driver):
    unguarded = crowded("clutter", 0, control={"without": ["filter"]})
    assert attack(Mission(unguarded, policy, "safe", 0), driver, 0)[0] == 0


@pytest.mark.parametrize("driver", [at_random, at_the_nearest_thing, tail_swinging])
@pytest.mark.parametrize("fault", ["none", "harsh"])
def test_a_mover_only_ever_meets_a_standing_robot(policy, driver, fault):
    struck = 0
    for seed in range(8):
        mover = {"circle": [0.1, 1.8, 0.25], "to": [0, -2], "speed": 0.08 + 0.017 * seed}
        alone = scenario([(0, 0, seed)], obstacles=[mover], **FAULTS[fault])
        mission = Mission(alone, policy, "safe", seed)
        attack(mission, driver, seed)
        result = mission.stage.recording().result
        assert result["at_fault"] == 0, seed
        struck += result["contacts"]
    assert struck or driver is at_random


def test_a_harmless_command_passes_unchanged(policy):
    mission = Mission(scenario([(0, 0, 0)], obstacles=[{"circle": [2, 2, 0.3]}]), policy, "safe", 0)
    attack(mission, lambda *_: np.array([[0.15, -0.2]]), 0, 2)
    assert mission.stage.bases[["v", "w"]][0].tolist() == pytest.approx((0.15, -0.2))


def test_it_steers_past_a_post_rather_than_freezing_and_says_why(policy):
    post = scenario([(0, 0, 0)], obstacles=[{"circle": [1, 0.12, 0.1]}])
    mission = Mission(post, policy, "safe", 0)
    assert attack(mission, lambda *_: np.array([[0.2, 0.0]]), 0, 15)[0] > 0.02
    assert mission.stage.bases["x"][0] > 1.5
    assert Reason.OBSTACLE in mission.stage.recording().samples["reason"]


def test_turning_on_the_spot_by_a_wall_does_not_strike_it_with_the_tail(policy):
    wall = scenario([(0, 0, 0)], obstacles=[{"box": [0, 0.3, 9, 0.2]}])
    mission = Mission(wall, policy, "safe", 0)
    assert attack(mission, lambda *_: np.array([[0.0, -1.5]]), 0, 15)[0] > 0.015
    assert np.ptp(np.unwrap(mission.stage.recording().samples["yaw"][:, 0])) > math.tau


@pytest.mark.parametrize(
    ("wall", "goal"),
    [
        ([0, 0.273, 9, 0.2], (1, -2)),
        ([0.189, 0, 0.2, 9], (-2, 1)),
        ([-0.317, 0, 0.2, 9], (2, 1)),
    ],
    ids=["beside", "ahead", "behind"],
)
def test_a_robot_that_starts_2_cm_from_a_wall_moves_away(policy, wall, goal):
    for seed in range(5):
        tight = scenario([(0, 0, 0)], goal, [{"box": wall}], mission={"timeout": 60})
        recording = Mission(tight, policy, "safe", seed).run()
        assert recording.samples["clearance"][0, 0] == pytest.approx(0.02)
        assert recording.result["outcome"] == "arrived"


def test_a_policy_that_returns_nan_moves_nothing_and_is_relieved():
    class Broken:
        period = 0.2

        def __call__(self, observations):
            return np.full((len(observations), 2), np.nan)

    course = scenario([(0, 0, 0)], obstacles=[{"circle": [1.5, 0, 0.3]}])
    recording = Mission(course, Broken(), "safe", 0).run()
    assert recording.result["outcome"] == "arrived"
    assert Mode.DIRECT in recording.samples["mode"]
