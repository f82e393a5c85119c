"""Getting there: the memory, the route, the team and its right of way."""

import math

import numpy as np
import pytest
from support import SHARED, SQUARE, needs_shared, scenario, shipped

from covey.control.safe.memory import REACH, clearance
from covey.control.signals import Mode, Reason
from covey.scenario.fleet import load_scenario
from covey.sim.mission import Mission

HARSH = {
    "faults": {"radio_loss": 0.3, "radio_delay": 0.3, "scan_gaps": 0.1},
    "lidar": {"dropout": 0.52},
}


def run(policy, *args, seed=0, **keys):
    return Mission(scenario(*args, **keys), policy, "safe", seed).run()


def room(west, east, south, north):
    x, y = (west + east) / 2, (south + north) / 2
    walls = [[x, side, east - west, 0.1] for side in (south, north)]
    return [{"box": box} for box in walls + [[end, y, 0.1, north - south] for end in (west, east)]]


def corridor(start, end, width):
    """Two blocks that leave only a corridor along y = 0."""
    return [
        {"box": [(start + end) / 2, side * (width / 2 + 2), end - start, 4]} for side in (-1, 1)
    ]


@pytest.mark.parametrize("family", ["clutter", "unexpected", "doors", "traps", "movers", "posts"])
@pytest.mark.parametrize("keys", [{}, HARSH], ids=["default", "harsh"])
def test_every_family_arrives(policy, family, keys):
    for seed in (7000, 7001, 7002):
        result = Mission(shipped(family, **keys), policy, "safe", seed).run().result
        assert result["outcome"] == "arrived", result


def test_in_clutter_it_stays_a_brisk_formation_driven_by_actor_and_law(policy):
    runs = [Mission(shipped("clutter"), policy, "safe", s).run() for s in range(7000, 7011)]
    assert np.median([r.result["formation_rms"] for r in runs]) <= 0.35
    assert np.median([r.result["time"] for r in runs]) <= 90
    modes = np.concatenate([r.samples["mode"] for r in runs])
    assert min((modes == Mode.AVOID).mean(), (modes == Mode.FORMATION).mean()) > 0.25
    assert (modes == Mode.DIRECT).mean() < 0.05


@needs_shared
@pytest.mark.parametrize("name", ["barn_single_294", "barn_fleet_288", "buildings_00"])
def test_other_peoples_worlds(policy, name):
    path = SHARED / "missions" / name.rpartition("_")[0] / f"{name}.yaml"
    assert Mission(load_scenario(path), policy, "safe", 0).run().result["outcome"] == "arrived"


def test_only_the_memory_gets_a_robot_out_of_a_cup(policy):
    cup = room(-0.5, 2, -1.5, 1.5)
    del cup[2]
    outcomes = [
        run(policy, [(0, 0, 0)], (4, 0), cup, control={"without": without}).result["outcome"]
        for without in ([], ["memory"])
    ]
    assert outcomes[0] == "arrived"
    assert outcomes[1] in ("blocked", "timeout")


def test_the_memory_keeps_what_stays_and_forgets_what_has_moved(policy):
    things = [{"circle": [1, 0, 0.2]}, {"circle": [-1, 0, 0.2], "to": [-1, 9], "speed": 0.03}]
    mission = Mission(scenario([(0, 0, 0)], (0, 0), things), policy, "safe", 0)
    memory = mission.state["safe"]["memory"][0]
    for seconds, behind in ((1, 0.3), (60, REACH)):
        while mission.time < seconds:
            mission.step()
        assert clearance(memory, 0.5, 0.0) == pytest.approx(0.3, abs=0.03)
        assert clearance(memory, -0.5, 0.0) == pytest.approx(behind, abs=0.03)


def test_the_memory_moves_with_a_robot_that_goes_beyond_its_window(policy):
    cups = [wall for x in (17, 40, 62) for wall in np.delete(room(x, x + 1, -1, 1), 2)]
    far = run(policy, [(0, 0, 0)], (70, 0), cups, mission={"timeout": 400})
    assert far.result["outcome"] == "arrived"


@pytest.mark.parametrize("shape", [{"circle": [1.5, 1.5, 0.25]}, {"box": [1.5, 1.5, 0.5, 0.4]}])
def test_a_mover_is_tracked_and_a_fixed_obstacle_is_not(policy, shape):
    things = [shape | {"to": [1.5, -3], "speed": 0.15}, {"circle": [-1, 0, 0.25]}]
    mission = Mission(scenario([(0, 0, 0)], (0, 0), things), policy, "safe", 0)
    while mission.time < 4:
        mission.step()
    movers = mission.state["safe"]["movers"][0]
    assert movers["count"] == 1
    assert movers["tracks"][["vx", "vy"]][0].tolist() == pytest.approx((0, -0.15), abs=0.04)


@pytest.mark.parametrize("yaw", [0, 0.8, math.pi / 2, -math.pi / 2])
def test_a_parked_robot_gets_out_of_a_movers_way(policy, yaw):
    mover = {"circle": [0, 2.5, 0.25], "to": [0, -2.5], "speed": 0.2}
    mission = Mission(scenario([(0, 0, yaw)], (0, 0), [mover]), policy, "safe", 0)
    while mission.time < 50:
        mission.step()
        assert mission.stage.bases["clearance"][0] > 0.02


def test_the_shape_narrows_to_a_file_for_a_corridor_and_forms_again(policy):
    recording = run(policy, SQUARE, (11, 0), room(-3, 13, -4, 4) + corridor(2, 7, 0.7))
    samples = recording.samples
    assert recording.result["outcome"] == "arrived"
    assert ((samples["x"] > 2) & (samples["x"] < 7)).all(1).any()
    assert Reason.IN_FILE in samples["reason"]


def test_a_file_backs_out_of_a_dead_end(policy):
    column = [(-0.8 * k, 0, 0) for k in range(4)]
    recording = run(
        policy,
        column,
        mission={"waypoints": [[5, 0], [-4, 0]]},
        obstacles=[*corridor(1, 6, 0.8), {"box": [6, 0, 0.2, 2]}],
    )
    assert recording.result["outcome"] == "arrived"
    assert Mode.YIELD in recording.samples["mode"]


def test_the_leader_waits_for_a_straggler(policy):
    samples = run(policy, [(0, 0, 0), (-7, 0, 0)], (10, 0), formation={"shape": "column"}).samples
    assert Reason.STRAGGLER in samples["reason"][:, 0]
    assert samples["x"][150, 0] < 0.3
    assert samples["error"][-1, 1] < 0.1


@pytest.mark.parametrize("seed", range(12))
def test_robots_cross_to_their_slots_from_any_start(policy, seed):
    random = np.random.default_rng(seed)
    cells = random.permutation(16)[:6]
    starts = [(0.6 * (c % 4), 0.6 * (c // 4), random.uniform(-3, 3)) for c in cells.tolist()]
    formation = {"shape": ["square", "wedge", "circle"][seed % 3], "spacing": 0.8}
    result = run(policy, starts, starts[0][:2], formation=formation, mission={"timeout": 90}).result
    assert result["outcome"] == "arrived", result
    assert result["min_clearance"] > 0.03


def test_a_slot_inside_a_wall_moves_and_its_robot_does_not_circle(policy):
    recording = run(policy, SQUARE[:2], (4, 0), [{"box": [4, -2, 2, 2]}])
    follower = recording.samples[-150:, 1]
    assert recording.result["outcome"] == "blocked"
    assert recording.result["reason"] == "tb3_1 has no room at its slot"
    assert follower["error"].max() < 0.75
    assert np.ptp(follower["x"]) + np.ptp(follower["y"]) < 0.1


@pytest.mark.parametrize(
    "walls",
    [room(3.5, 4.5, -0.5, 0.5), [*room(-2, 6, -2, 1), {"box": [2, 0, 0.1, 5]}]],
    ids=["the goal is walled in", "the fleet is"],
)
def test_an_unreachable_goal_ends_as_blocked(policy, walls):
    result = run(policy, SQUARE, (4, 0), walls).result
    assert (result["outcome"], result["reason"]) == ("blocked", "tb3_0 found no route to its goal")


@pytest.mark.parametrize(
    "keys",
    [
        {"faults": {"radio_loss": 0.3, "radio_delay": 0.3, "radio_outages": [[20, 2], [40, 6]]}},
        {"faults": {"silent": ["tb3_1", "tb3_3"]}},
        {"faults": {"report_error": 0.2}},
        {"radio": {"links": "graph"}, "formation": {"shape": "square", "graph": "chain"}},
        {"model": "burger"},
        {"lidar": {"beams": 247, "rate": 10, "range_max": 8}},
    ],
    ids=["outages", "silent", "misreported", "chain", "burger", "lds-02"],
)
@pytest.mark.parametrize("family", ["clutter", "doors"])
def test_other_radios_and_robots(policy, family, keys):
    result = Mission(shipped(family, **keys), policy, "safe", 7000).run().result
    assert result["outcome"] == "arrived", result
