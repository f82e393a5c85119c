import math

import numpy as np
import pytest
from support import scenario, shipped

from covey.assets import share
from covey.control.shapes import shape_offsets
from covey.errors import InputError
from covey.learn.config import load_imitation
from covey.reproduce.jiang import model_based
from covey.scenario.imitator_file import load_imitator
from covey.scenario.policy_file import load_policy
from covey.scenario.profiles import load_profile
from covey.sim.mission import Mission
from covey.sim.triangles import judge

THREE = [(0, 0, 0), (-1.5, 0.5, 1), (-0.6, -1, -1)]
CRUISE = {"waypoints": [], "velocity": [[0, 0.2, 0], [20, 0.2, 0], [35, 0.15, -1]]}
LAWS = ["distance", "learned"]


def fly(fleet, seed=0):
    return Mission(fleet, load_policy(), "safe", seed).run()


def sides(run):
    points = run.samples["x"] + 1j * run.samples["y"]
    return abs(points - np.roll(points, -1, 1))


def test_the_papers_run_matches_values_worked_out_independently():
    run = model_based()
    assert run["error"][0] == pytest.approx([4, 3.831, 0.504], abs=1e-3)
    assert run["error"][60] == pytest.approx([0.443, 0.308, -0.098], abs=2e-3)
    assert abs(run["error"][86:]).max() < 0.01 < abs(run["error"][85]).max()
    assert [*run["left"][-1], *run["right"][-1]] == pytest.approx([0.5] * 6, abs=1e-3)


def test_any_triangle_is_held_without_a_radio_on_drifting_odometry():
    distances = [["tb3_0", "tb3_1", 1], ["tb3_1", "tb3_2", 2], ["tb3_2", "tb3_0", 1.732]]
    faults = {"radio_loss": 1, "odometry_distance": 0.03, "odometry_yaw": 0.005}
    run = fly(
        scenario(
            THREE,
            formation={"law": "distance", "distances": distances},
            mission=CRUISE,
            faults=faults,
        )
    )
    assert run.result["outcome"] == "arrived"
    assert abs(sides(run)[-200:] - [1, 2, 1.732]).max() < 0.04
    assert run.samples["yaw"][-20] == pytest.approx(-0.95, abs=0.15)
    assert run.samples["v"][-20] == pytest.approx(0.153, abs=0.03)


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("along", [(1, 0), (0, 1)])
def test_a_collinear_start_is_left(law, along):
    starts = [(-k * along[0], -k * along[1], 0) for k in range(3)]
    keys = {"formation": {"law": law, "spacing": 1}, "lidar": {"noise": 0, "dropout": 0}}
    assert abs(sides(fly(scenario(starts, mission=CRUISE, **keys)))[-100] - 1).max() < 0.05


@pytest.mark.parametrize(
    "fault", [{"radio_outages": [[8, 99]]}, {"lost": [{"robots": ["tb3_1"], "at": 8}]}]
)
def test_distances_outlast_the_radio_and_a_lost_robot(fault):
    run = fly(
        scenario(THREE, formation={"law": "distance", "spacing": 1}, mission=CRUISE, faults=fault)
    )
    assert run.result["outcome"] == "arrived"
    assert run.samples["x"][-1, 0] > 3.5
    assert abs(sides(run)[-100:, 2] - 1).max() < 0.03


def test_a_commanded_velocity_ends_at_its_last_time_and_not_at_one_between():
    mission = {"waypoints": [], "velocity": [[0, 0.2, 0], [1, 0.2, 0], [2, 0.2, 0]]}
    run = fly(scenario([(0, 0, 0)], mission=mission, control={"rate": 16}))
    assert run.result["time"] == 2


def test_nine_robots_keep_a_rigid_square_to_a_waypoint():
    slots = shape_offsets("square", 9, 1.0)
    starts = np.column_stack([1.2 * slots, np.linspace(-1, 1, 9)]).tolist()
    run = fly(
        scenario(starts, (7, 1), formation={"law": "distance", "shape": "square", "spacing": 1})
    )
    assert run.result["outcome"] == "arrived"
    assert run.samples["error"][25 * 20].max() < 0.08


@pytest.mark.parametrize(("seed", "left"), [(0, 1.4), (1, 1.1), (2, 2.2)])
def test_the_learned_law_is_not_fooled_by_walls(seed, left):
    walls = [{"box": [4, y, 14, 0.2]} for y in (left, -3.4)]
    keys = {"mission": {"velocity": [[0, 0.2, 0], [35, 0.2, 0]]}, "world": {"obstacles": walls}}
    run = fly(shipped("triangle", **keys), seed)
    assert not run.scenario.hears.any()
    assert abs(sides(run)[-300:] - 1).max() < 0.03
    assert np.ptp(run.samples["y"][-300:, 0]) < 0.15


def test_the_filter_guards_the_learned_law_too():
    run = fly(
        shipped(
            "triangle",
            world={"obstacles": [{"box": [2.5, 0, 0.2, 30]}]},
            mission=CRUISE | {"timeout": 36},
        )
    )
    assert run.result["contacts"] == 0


def test_the_shipped_pioneer_policy_forms_up():
    runs = load_imitation("formation_pioneer").triangles(load_profile("pioneer"), 12, 77, 77)
    history = runs.drive(load_imitator(share() / "models/formation_pioneer.npz"), 35)
    figures = judge(history, runs.trials.spacings)
    assert figures["worst_pair"].max() < 0.05
    assert np.median(figures["orientation_error"]) < 0.015


def test_convergence_is_the_last_time_outside_the_band():
    errors = np.zeros((600, 1, 3))
    errors[[10, 99], 0, 1] = 0.2
    history = {"error": errors, "heading_error": errors, "clearance": errors + 1}
    assert judge(history, np.array([2.0]))["convergence"] == pytest.approx(5.0)


def links(*rows):
    return [[f"tb3_{a}", f"tb3_{b}", *rest] for a, b, *rest in rows]


FOUR = [*THREE, (1, 1, 0)]
RING = [(0, 1), (1, 2), (2, 3), (3, 0)]


@pytest.mark.parametrize(
    ("starts", "formation", "cause"),
    [
        (
            THREE,
            {"distances": links((0, 1, 1), (1, 2, 1), (0, 2, 3))},
            "tb3_0 and tb3_2 cannot span",
        ),
        (
            FOUR,
            {"distances": links(*((a, b, 1) for a, b in [*RING, (0, 2), (1, 3)]))},
            "no shape in the plane",
        ),
        (
            FOUR,
            {"distances": links(*((a, b, 1) for a, b in RING))},
            "distances: not rigid.* 4 of .* 5",
        ),
        (FOUR, {"shape": "square", "graph": "star"}, "graph: not rigid"),
        (THREE, {"shape": "line"}, "not rigid"),
        (FOUR, {"law": "learned"}, "holds three robots"),
        (THREE, {"law": "learned", "spacing": 5}, "equal sides of 0.7 to 2 m"),
        (THREE, {"law": "iec", "gain": math.pi}, "gain needs law: distance"),
    ],
)
def test_what_cannot_be_held_is_refused_by_name(starts, formation, cause):
    with pytest.raises(InputError, match=cause):
        fly(scenario(starts, formation={"law": "distance"} | formation))
