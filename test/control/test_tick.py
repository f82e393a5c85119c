import math

import numpy as np
import pytest
from support import IDEAL_LIDAR, SQUARE, scenario, shipped

from covey.control.signals import Mode, Reason, Sensed, as_floats, nothing_sensed
from covey.control.state import initial_state
from covey.control.tick import tick
from covey.sim.mission import Mission

STACKS = ["paper", "safe"]


def lone_view(ranges, angle_min=0.0, time=0.0):
    sensed = nothing_sensed(1, 1, len(ranges))
    sensed.ranges[0] = ranges
    own = sensed.own
    own["time"], own["scans"], own["beams"] = time, 1, len(ranges)
    own["pose_age"] = own["scan_age"] = 0
    own["angle_min"], own["angle_step"] = angle_min, math.tau / len(ranges)
    return sensed


@pytest.mark.parametrize("stack", STACKS)
def test_a_batch_equals_its_rows_run_singly(policy, stack):
    missions = [Mission(shipped("clutter"), policy, stack, seed) for seed in (1, 2)]
    params, batch = missions[0].params, initial_state([0, 1, 2, 3] * 2)
    singles = [initial_state([k % 4]) for k in range(8)]
    modes = set()
    for _ in range(500):
        views = [mission.sense() for mission in missions]
        sensed = Sensed(*(np.concatenate(parts) for parts in zip(*views, strict=True)))
        _, commands, traces = tick(params, batch, sensed)
        for row, state in enumerate(singles):
            _, command, trace = tick(params, state, Sensed(*(p[row : row + 1] for p in sensed)))
            assert (command[0] == commands[row]).all()
            assert (as_floats(trace)[0] == as_floats(traces)[row]).all()
        modes |= set(traces["mode"])
        for mission in missions:
            mission.step()
    assert {Mode.FORMATION, Mode.AVOID} <= modes


@pytest.mark.parametrize("beams", [246, 247, 248, 360, 401])
@pytest.mark.parametrize("no_return", [0.0, math.nan, math.inf])
def test_an_obstacle_at_90_degrees_is_seen_at_90_degrees(policy, beams, no_return):
    ranges = np.full(beams, no_return)
    ranges[round((math.pi / 2 - 0.3) / math.tau * beams)] = 0.42
    params = scenario([(0, 0, 0)], goal=(2, 0)).params(policy, "paper")
    state, _, trace = tick(params, initial_state([0]), lone_view(ranges, 0.3))
    expected = [1.0] * 6 + [0.42 / 3.5] + [1.0] * 17 + [2, 0, 0, 0]
    assert trace["mode"][0] == Mode.AVOID
    assert state["observation"][0] == pytest.approx(expected, abs=1e-6)


def test_the_supervisor_switches_on_the_threshold_with_hysteresis(policy):
    params, state = scenario([(0, 0, 0)]).params(policy, "paper"), initial_state([0])
    modes = []
    for k, nearest in enumerate([0.55, 0.49, 0.55, 0.61, 0.55]):
        sensed = lone_view(np.full(360, nearest), time=0.05 * k)
        sensed.own["scans"] = k + 1
        modes.append(tick(params, state, sensed)[2]["mode"][0])
    assert modes == [Mode.FORMATION, Mode.AVOID, Mode.AVOID, Mode.FORMATION, Mode.FORMATION]


@pytest.mark.parametrize(("age", "reason"), [("scan_age", "NO_SCAN"), ("pose_age", "NO_POSE")])
def test_a_stale_sensor_stops_the_robot_until_it_returns(policy, age, reason):
    params, state = scenario([(0, 0, 0)]).params(policy, "paper"), initial_state([0])
    sensed = lone_view(np.zeros(360))
    sensed.own[age] = 0.75
    _, command, trace = tick(params, state, sensed)
    assert not command.any()
    assert trace["reason"][0] == Reason[reason]
    assert tick(params, state, lone_view(np.zeros(360), time=0.05))[1][0, 0] > 0


@pytest.mark.parametrize("stack", STACKS)
@pytest.mark.parametrize("graph", ["star", "ring", "chain", "complete"])
@pytest.mark.parametrize("model", ["waffle_pi", "burger"])
def test_on_open_floor_the_formation_settles_within_2_cm(policy, stack, graph, model):
    starts = [(0, 0, 0.5), (0.3, -1.9, 2), (-1.9, 0.4, -1), (-1.7, -1.6, 3)]
    formation = {"shape": "square", "graph": graph}
    open_floor = scenario(
        starts, (12, 2), formation=formation, model=model, radio={"links": "graph"}
    )
    recording = Mission(open_floor, policy, stack, 0).run()
    assert recording.result["outcome"] == "arrived"
    assert recording.samples["error"][recording.times > 40].max() < 0.02


@pytest.mark.parametrize("stack", STACKS)
def test_followers_park_within_2_cm_of_a_leader_at_rest(policy, stack):
    starts = [(0, 0, 0), (0.8, -1.9, 2), (-2.2, 0.6, -1), (-2, -2, 3)]
    mission = Mission(scenario(starts, (0, 0), formation={"shape": "square"}), policy, stack, 0)
    for _ in range(400):
        mission.step()
    bases = mission.stage.bases
    assert np.hypot(*(np.array(SQUARE)[:, :2].T - [bases["x"], bases["y"]])).max() < 0.02
    assert not bases["v"].any()
    assert not bases["w"].any()


@pytest.mark.parametrize("stack", STACKS)
def test_the_estimator_finds_and_cancels_a_drift(policy, stack):
    pushed = scenario(goal=(8, 0), mission={"speed": 0.1}, faults={"drift": [-0.1, 0.03]})
    last = Mission(pushed, policy, stack, 0).run().samples[-1]
    assert last["disturbance_x"] == pytest.approx([0, -0.1, -0.1, -0.1], abs=0.003)
    assert last["disturbance_y"] == pytest.approx([0, 0.03, 0.03, 0.03], abs=0.003)
    assert last["error"].max() < 0.01


@pytest.mark.parametrize("stack", STACKS)
def test_avoiding_does_not_wind_up_the_estimator(policy, stack):
    samples = Mission(shipped("demo"), policy, stack, 0).run().samples
    assert (samples["mode"] == Mode.AVOID).mean() > 0.1
    assert np.hypot(samples["disturbance_x"], samples["disturbance_y"]).max() < 0.002


@pytest.mark.parametrize("stack", STACKS)
def test_a_route_frame_turns_with_the_leg(policy, stack):
    turning = scenario(
        [(0, 0, 0), (-1, 0, 0)],
        mission={"waypoints": [[2, 0], [2, 12]]},
        formation={"shape": "column", "spacing": 1, "frame": "route"},
        lidar=IDEAL_LIDAR,
    )
    recording = Mission(turning, policy, stack, 0).run()
    leader, follower = recording.samples[-1]
    assert recording.result["outcome"] == "arrived"
    assert (follower["x"] - leader["x"], follower["y"] - leader["y"]) == pytest.approx(
        (0, -1), abs=0.02
    )
