import math

import numpy as np
import pytest
import trimesh
from support import SHARED, bounds, needs_shared, scenario

from covey.errors import InputError
from covey.scenario.sdf_file import read_sdf
from covey.sim.mission import Mission

BOX = "<box><size>2 1 1</size></box>"
ROBOTIS = SHARED / "data/turtlebot3_worlds"


def model(shape=BOX, pose="", name="m", inner="", link="", collision=""):
    return (
        f"<model name='{name}'>{pose}{inner}<link name='l'>{link}<collision name='c'>{collision}"
        f"<geometry>{shape}</geometry></collision></link></model>"
    )


def read(folder, inner, skip=()):
    (folder / "w.world").write_text(f"<sdf><world name='w'>{inner}</world></sdf>")
    return read_sdf(folder / "w.world", 0.132, [], skip)


def store(folder, name, text):
    (folder / "models" / name).mkdir(parents=True)
    (folder / "models" / name / "model.sdf").write_text(f"<sdf>{text}</sdf>")


@pytest.mark.parametrize(
    "turn",
    [
        f"<pose>10 0 0 0 0 {math.pi / 2}</pose>",
        "<pose degrees='true'>10 0 0 0 0 90</pose>",
        "<pose rotation_format='quat_xyzw'>10 0 0 0 0 0.70710678 0.70710678</pose>",
    ],
)
def test_nested_poses_compose(tmp_path, turn):
    shift = "<pose>1 0 0 0 0 0</pose>"
    inner = model(pose=shift, link=shift, collision=shift)
    (body,) = read(tmp_path, f"<model name='outer'>{turn}{inner}</model>").bodies
    assert body.name == "outer::m::l::c"
    assert bounds(body) == pytest.approx((9.5, 2, 10.5, 4))


def test_a_pose_relative_to_a_frame(tmp_path):
    frame = "<frame name='f'><pose>0 5 0 0 0 0</pose></frame>"
    link = "<pose relative_to='f'>1 0 0 0 0 0</pose>"
    assert bounds(read(tmp_path, model(inner=frame, link=link)).bodies[0]) == (0, 4.5, 2, 5.5)


def test_the_saved_state_moves_a_model_and_does_not_double_it(tmp_path):
    state = "<state><model name='m'><pose>5 0 0 0 0 0</pose></model></state>"
    (body,) = read(tmp_path, model() + state).bodies
    assert bounds(body) == (4, -0.5, 6, 0.5)


def test_an_includes_pose_replaces_the_models(tmp_path):
    store(tmp_path, "crate", model(pose="<pose>9 9 0 0 0 0</pose>"))
    placed = "<include><uri>model://crate</uri><name>a</name><pose>1 0 0 0 0 0</pose></include>"
    plain = "<include><uri>model://crate</uri></include><include><uri>model://sun</uri></include>"
    found = {body.name: bounds(body) for body in read(tmp_path, placed + plain).bodies}
    assert found == {"a::l::c": (0, -0.5, 2, 0.5), "m::l::c": (8, 8.5, 10, 9.5)}


def test_shapes_are_cut_at_lidar_height(tmp_path):
    log = "<cylinder><radius>0.2</radius><length>3</length></cylinder>"
    scenery = read(
        tmp_path,
        model(log, f"<pose>0 0 0.132 0 {math.pi / 2} 0</pose>", "log")
        + model("<sphere><radius>0.5</radius></sphere>", "<pose>0 0 0.432 0 0 0</pose>", "ball")
        + model(BOX, "<pose>0 0 0.7 0 0 0</pose>", "shelf")
        + model(BOX, "<pose>0 0 -0.45 0 0 0</pose>", "kerb"),
    )
    assert bounds(scenery.bodies[0]) == pytest.approx((-1.5, -0.2, 1.5, 0.2), abs=1e-3)
    assert bounds(scenery.bodies[1]) == pytest.approx((-0.4, -0.4, 0.4, 0.4))
    assert len(scenery.bodies) == 2
    assert scenery.notes == ("kerb::l::c: left out, as it lies below the lidar",)


@pytest.mark.parametrize("suffix", ["stl", "obj", "dae"])
def test_a_scaled_mesh_keeps_its_hole(tmp_path, suffix):
    trimesh.creation.annulus(1, 2, 1).export(tmp_path / f"ring.{suffix}")
    (body,) = read(
        tmp_path, model(f"<mesh><uri>ring.{suffix}</uri><scale>2 2 1</scale></mesh>")
    ).bodies
    points = np.array([[0, 0.1], [3, 0.1], [5, 0]])
    assert body.distances(points) == pytest.approx([1.9, 0, 1], abs=0.02)


def test_everything_unresolved_is_named_unless_skipped(tmp_path):
    inner = (
        "<include><uri>model://sofa</uri></include><actor name='walker'/>"
        + model("<mesh><uri>model://bin/bin.dae</uri></mesh>", name="bin")
        + model("<heightmap/>", name="hill")
    )
    with pytest.raises(InputError, match=r"w\.world: .*sofa.*walker.*bin\.dae.*hill"):
        read(tmp_path, inner)
    assert len(read(tmp_path, inner, ["sofa", "walker", "bin.dae", "hill"]).notes) == 4


@pytest.mark.parametrize(
    ("inner", "message"),
    [
        (model(pose="<pose>1,5 0 0 0 0 0</pose>"), "m: <pose> should hold 6 numbers"),
        (model("<box><size>1 0 1</size></box>"), "<size> should be positive"),
        (model(link="<pose relative_to='l'/>"), "in a circle"),
        ("<include><uri>model://loop</uri></include>", "include themselves"),
        ("<model>", "not XML"),
    ],
)
def test_bad_sdf(tmp_path, inner, message):
    store(tmp_path, "loop", model(inner="<include><uri>model://loop</uri></include>"))
    with pytest.raises(InputError, match=message):
        read(tmp_path, inner)


@needs_shared
@pytest.mark.parametrize("distro", ["humble", "jazzy"])
@pytest.mark.parametrize(
    ("name", "count", "start", "goal"),
    [
        ("world", 15, (-2, -0.5, 0), (2, 0.5)),
        ("dqn_stage1", 4, (0, 0, 0), (1.7, 1.7)),
        ("dqn_stage2", 8, (0, 0, 0), (1.7, 1.7)),
    ],
)
def test_robotis_worlds(policy, distro, name, count, start, goal):
    world = {"file": str(ROBOTIS / distro / "worlds" / f"turtlebot3_{name}.world")}
    recording = Mission(scenario([start], goal, world=world), policy, "paper", 0).run()
    assert len(recording.bodies) == count
    assert recording.result["outcome"] == "arrived"
