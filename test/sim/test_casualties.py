import math

import numpy as np
import pytest
from support import SQUARE, scenario, shipped

from covey.control.graph import unreached
from covey.control.shapes import shape_offsets
from covey.control.signals import Mode, Reason
from covey.control.state import initial_state
from covey.scenario.policy_file import load_policy
from covey.sim.mission import Mission


def fly(goal=(7, 0), starts=SQUARE, keys=None, **faults):
    """Return the recording, and whom each robot took for the leader at each step."""
    fleet = scenario(starts, goal, faults=faults, **keys or {})
    mission, leaders = Mission(fleet, load_policy(), "safe", 0), []
    while not mission.stage.referee.outcome:
        mission.step()
        leaders.append(mission.state["anchor"]["leader"].astype(int).tolist())
    return mission.run(), leaders


def places(run):
    return np.column_stack([run.samples["x"][-1], run.samples["y"][-1]])


@pytest.mark.parametrize("fault", ["lost", "cut_off"])
@pytest.mark.parametrize("loss", [0, 0.3])
def test_a_successor_takes_over_within_three_seconds(fault, loss):
    run, leaders = fly(radio_loss=loss, **{fault: [{"robots": ["tb3_0"], "at": 10}]})
    assert leaders[10 * 20] == [0, 0, 0, 0]
    assert leaders[13 * 20][1:] == [1, 1, 1]
    assert (run.result["outcome"], run.result["leader"]) == ("arrived", "tb3_1")
    assert places(run)[0, 0] < 3, "the old leader does not drive on alone"
    assert math.dist(places(run)[1], (7, 0)) < 0.3
    assert places(run)[2:] - places(run)[1] == pytest.approx(
        np.array([(-1.25, 0), (0, -1.25)]), abs=0.3
    )


def test_the_shape_closes_up_and_opens_again_for_one_that_returns():
    run, _ = fly((14, 0), lost=[{"robots": ["tb3_1"], "at": 5, "lasts": 20}])
    assert run.samples["mode"][20 * 20, 1] == Mode.LOST
    assert run.samples["place"][20 * 20, [0, 2, 3]].tolist() == [0, 2, 1]
    assert (run.result["outcome"], run.result["lost"]) == ("arrived", [])
    assert places(run) - places(run)[0] == pytest.approx(np.array(SQUARE)[:, :2], abs=0.3)


def test_a_partition_has_two_leaders_and_then_the_first_again():
    run, leaders = fly((10, 0), cut_off=[{"robots": ["tb3_2", "tb3_3"], "at": 5, "lasts": 10}])
    assert leaders[14 * 20] == [0, 0, 2, 2]
    assert sum(len(set(views)) > 1 for views in leaders[15 * 20 :]) < 20
    assert (run.result["outcome"], leaders[-1]) == ("arrived", [0, 0, 0, 0])


def test_the_survivor_of_two_goes_on_along_the_waypoints():
    keys = {"mission": {"waypoints": [[2, 0], [2, 3], [0, 3]]}}
    run, _ = fly(starts=SQUARE[:2], keys=keys, lost=[{"robots": ["tb3_0"], "at": 14}])
    assert (run.result["outcome"], run.result["leader"]) == ("arrived", "tb3_1")
    assert run.result["time"] < 50, "it does not go back to the first waypoint"


@pytest.mark.parametrize(("name", "at"), [("tb3_0", 25), ("tb3_0", 28.5), ("tb3_1", 28.5)])
def test_a_robot_lost_where_the_mission_ends_is_gone_round(name, at):
    run, _ = fly(lost=[{"robots": [name], "at": at}])
    assert (run.result["outcome"], run.result["lost"]) == ("arrived", [name])


def test_a_large_fleet_hears_few_and_still_outlives_its_leader():
    starts = [(x, y, 0) for x, y in shape_offsets("square", 25, 1.25).tolist()]
    run, leaders = fly((6, -2), starts, lost=[{"robots": ["tb3_0"], "at": 4}])
    assert run.scenario.hears.sum(1).max() == 8
    assert set(leaders[7 * 20][1:]) == {1}
    assert run.result["outcome"] == "arrived"


@pytest.mark.parametrize("shape", ["square", "line", "wedge", "circle"])
def test_the_defaults_hold_for_the_largest_fleet(shape):
    robots = [{"name": f"r{k}", "start": [k, 0, 0]} for k in range(256)]
    fleet = shipped("clutter", robots=robots, formation={"shape": shape})
    assert fleet.design.violations() == []
    assert fleet.hears.sum(1).max() <= 8
    assert unreached(fleet.hears) == []


def test_sightings_hold_the_true_shape_on_drifting_odometry():
    def worst(without):
        keys = {"control": {"without": without}, "mission": {"timeout": 110}}
        run, _ = fly((30, 0), keys=keys, odometry_distance=0.02, odometry_yaw=0.0035)
        true, slots = run.samples["x"] + 1j * run.samples["y"], run.scenario.offsets @ (1, 1j)
        return abs(abs(true[:, :, None] - true[:, None]) - abs(slots[:, None] - slots)).max()

    assert worst([]) < 0.1
    assert worst(["correction"]) > 0.5


def test_a_leader_that_restarts_and_is_held_is_not_waited_for():
    mission = Mission(
        scenario(goal=(9, 0), faults={"lost": [{"robots": ["tb3_0"], "at": 5, "lasts": 4}]}),
        load_policy(),
        "safe",
        0,
    )
    while mission.time < 50:
        if mission.steps == 8 * 20:
            mission.state[0], mission.sensed.own["hold"][0] = (
                initial_state([0])[0],
                Reason.NOT_STARTED,
            )
        mission.step()
    assert math.dist(mission.stage.bases[["x", "y"]][1].tolist(), (9, 0)) < 0.3
    mission.sensed.own["hold"] = 0
    while mission.time < 110:
        mission.step()
    assert mission.state["leading"].tolist() == [True, False, False, False]
    assert math.dist(mission.stage.bases[["x", "y"]][0].tolist(), (9, 0)) < 0.3
