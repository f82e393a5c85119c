import json

import numpy as np
import pytest
from support import SHARED, covey, needs_shared, shipped

from covey.control.explore.tiles import SIDE
from covey.errors import InputError
from covey.scenario.map_file import read_map
from covey.scenario.policy_file import load_policy
from covey.sim.mission import Mission

# Two rooms with a door between them, and a closet that has none.
WALLS = [
    *({"box": [2, y, 10.2, 0.2]} for y in (-3, 3)),
    *({"box": [x, 0, 0.2, 6.2]} for x in (-3, 7)),
    {"box": [2, 0.75, 0.2, 4.5]},
    {"box": [2, -2.75, 0.2, 0.5]},
    {"box": [6, 1.5, 2.2, 0.2]},
    {"box": [5, 2.25, 0.2, 1.5]},
]


def explorers(world=None, faults=None, **keys):
    world = {"obstacles": WALLS} if world is None else world
    fleet = shipped("rooms", world=world, faults=faults, mission={"explore": True} | keys)
    return Mission(fleet, load_policy(), "safe", 0)


def test_the_written_map_shows_the_rooms_and_the_fleet_comes_home(tmp_path):
    file = shipped("rooms", world={"obstacles": WALLS}).file
    (tmp_path / "rooms.yaml").write_text(file.model_dump_json())
    done = covey("run", tmp_path / "rooms.yaml", "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    result = json.loads((tmp_path / "out/result.json").read_text())
    assert (result["outcome"], result["contacts"]) == ("explored", 0)
    assert result["coverage"] > 0.98
    assert 46 < result["explored_area"] < 54
    (walls,) = read_map(tmp_path / "out/map.yaml").bodies
    free = walls.distances(np.array([(6.5, -2.5), (3, 2.5), (2, -2), (2, 1), (6, 2.3), (8, 0)])) > 0
    assert free.tolist() == [True, True, True, False, False, False]
    last = (tmp_path / "out/trajectory.csv").read_text().splitlines()[-4].split(",")
    assert np.hypot(float(last[2]), float(last[3])) < 0.3


def test_in_formation_it_keeps_to_its_bounds():
    run = explorers({}, bounds=[-2, -3, 12, 3]).run()
    assert (run.result["outcome"], run.result["coverage"] > 0.95) == ("explored", True)
    assert abs(run.samples["y"][:, 0]).max() < 3.3
    assert 8 < run.samples["x"][:, 0].max() < 12
    assert np.median(run.samples["error"][:, 1:]) < 0.5


def test_charts_agree_through_loss_and_the_leaders_death():
    faults = {"radio_loss": 0.3, "lost": [{"robots": ["tb3_0"], "at": 3}]}
    mission = explorers(faults=faults, split=True)
    run = mission.run()
    assert (run.result["outcome"], run.result["coverage"] > 0.97) == ("explored", True)
    known = mission.state["explorer"]["chart"]["cells"][1:].reshape(3, SIDE * SIDE) > 0
    assert known.all(0).sum() > 0.97 * known.any(0).sum()


@needs_shared
def test_four_that_split_up_map_the_depot_much_sooner_than_one():
    def seconds(count):
        robots = [{"name": f"r{k}", "start": [3 - k // 2, 7 - k % 2, 0]} for k in range(count)]
        world, mission = (
            {"file": str(SHARED / "data/maps/depot.yaml")},
            {"explore": True, "split": True},
        )
        fleet = shipped("rooms", robots=robots, world=world, mission=mission)
        return Mission(fleet, load_policy(), "safe", 0).run().result["time_to_95"]

    assert seconds(1) > 2.5 * seconds(4)


@pytest.mark.parametrize(
    ("mission", "cause"),
    [
        ({"explore": True, "waypoints": [[1, 1]]}, "give one of waypoints"),
        ({"split": True, "waypoints": [[1, 1]]}, "need explore"),
        ({"explore": True, "bounds": [1, 1, 5, 5]}, "should hold the leader's start"),
        ({"explore": True, "bounds": [-1, -1, 200, 5]}, "wider than the limit"),
    ],
)
def test_a_contradictory_mission_is_refused(mission, cause):
    with pytest.raises(InputError, match=cause):
        shipped("rooms", mission=mission)
