"""An operator's orders to a fleet under way, and hardware's awkward cases."""

import numpy as np
import pytest
from support import SQUARE, scenario

from covey.control.course import change_course
from covey.control.shapes import SHAPES, shape_offsets
from covey.control.signals import Mode, Reason
from covey.sim.mission import Mission


def run_for(mission, seconds):
    """Return the robots' positions after so many more seconds, having touched nothing."""
    for _ in range(int(20 * seconds)):
        mission.step()
        assert mission.stage.bases["clearance"].min() > 0.015
    return np.column_stack([mission.stage.bases["x"], mission.stage.bases["y"]])


@pytest.mark.parametrize("stack", ["safe", "paper"])
def test_a_new_course_replaces_the_old(policy, stack):
    mission = Mission(scenario(goal=(20, 0)), policy, stack, 0)
    x, y = run_for(mission, 5)[0]
    change_course(mission.params.settings, mission.state[:1], (x, y, 0), np.array([[1, 2], [3, 2]]))
    assert run_for(mission, 40) == pytest.approx(np.array(SQUARE)[:, :2] + (3, 2), abs=0.03)


@pytest.mark.parametrize("shape", SHAPES[1:])
def test_the_shape_changes_on_the_move(policy, shape):
    mission = Mission(scenario(goal=(30, 0)), policy, "safe", 0)
    run_for(mission, 5)
    mission.sensed.own[["shape", "spacing"]][0] = SHAPES.index(shape), 0.9
    positions = run_for(mission, 70)
    assert positions - positions[0] == pytest.approx(shape_offsets(shape, 4, 0.9), abs=0.03)
    assert mission.stage.bases["v"].min() > 0.2


def test_teleoperation_passes_through_the_filter_and_ends_at_rest(policy):
    mission = Mission(
        scenario(goal=(-9, 0), obstacles=[{"box": [2, 0, 0.2, 9]}]), policy, "safe", 0
    )
    own = mission.sensed.own
    own["teleop"][0], own["teleop_age"][0] = (0.26, 0), 0
    positions = run_for(mission, 15)
    assert 1.5 < positions[0, 0] < 1.8
    assert positions[3] - positions[0] == pytest.approx((-1.25, -1.25), abs=0.05)
    own["teleop"][0], own["teleop_age"][0] = (-0.2, 0), 0.6
    assert run_for(mission, 5)[0] == pytest.approx(positions[0], abs=0.02)
    assert mission.state["mode"][0] == Mode.TELEOP


@pytest.mark.parametrize("stack", ["safe", "paper"])
def test_a_held_robot_stands_and_says_why(policy, stack):
    mission = Mission(scenario(), policy, stack, 0)
    mission.sensed.own["hold"] = Reason.STOPPED
    assert run_for(mission, 3).tolist() == [list(start[:2]) for start in SQUARE]
    assert (mission.state["reason"] == Reason.STOPPED).all()


def test_the_leader_waits_for_a_follower_that_is_held(policy):
    mission = Mission(scenario(goal=(20, 0)), policy, "safe", 0)
    mission.sensed.own["hold"][2] = Reason.NO_TORQUE
    assert run_for(mission, 60)[0, 0] < 4


def test_the_leader_yields_to_a_follower_that_is_boxed_in(policy):
    """The follower stands at the end of a blind alley, where the leader has to go."""
    alley = [{"box": [1.5, y, 2, 0.1]} for y in (-0.42, 0.42)] + [{"box": [2.5, 0, 0.1, 1]}]
    keys = {"formation": {"shape": "column"}, "mission": {"timeout": 120}}
    mission = Mission(
        scenario([(0.9, 0, 0), (1.9, 0, 0)], (2.1, 0), alley, **keys), policy, "safe", 0
    )
    recording = mission.run()
    assert recording.result["outcome"] == "arrived"
    assert Mode.YIELD in recording.samples["mode"][:, 0]


def test_odometry_drift_misleads_the_robot_but_not_the_referee(policy):
    faults = {"odometry_distance": 0.02, "odometry_yaw": 0.01}
    mission = Mission(scenario([(0, 0, 0)], (10, 0), faults=faults), policy, "safe", 0)
    ((x, y),) = run_for(mission, 45)
    assert mission.state[["x", "y"]][0].tolist() == pytest.approx((10, 0), abs=0.02)
    assert (abs(x - 10), abs(y)) == pytest.approx((0.2, 0.5), abs=0.04)
    assert mission.stage.referee.outcome == ""
