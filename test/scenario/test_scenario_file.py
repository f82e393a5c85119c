import math
import re

import numpy as np
import pytest
from support import scenario

from covey.control.shapes import shape_offsets
from covey.errors import InputError
from covey.scenario.fleet import load_scenario
from covey.scenario.generators import generate
from covey.scenario.scenery import obstacle_body
from covey.sim.stage import Stage

CLEAN = """\
version: 1
robots:
  - {name: a, start: [0, 0, 0]}
  - {name: b, start: [0, -1.25, 0]}
formation:
  offsets: [[0, 0], [0, -1.25]]
mission: {waypoints: [[3.0, 0]], tolerance: 0.3}
world:
  obstacles:
    - circle: [2, 1, 0.3]
"""


@pytest.mark.parametrize(
    "saved",
    [
        ("# café\n" + CLEAN).replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("0.3", "3e-1").replace("3.0", "3").encode(),
        CLEAN.replace("0.3", '"0.3"').replace("version: 1", "version: '1'").encode(),
        ("---\n" + CLEAN + "faults:\n").encode(),
    ],
)
def test_a_file_as_people_save_it_equals_a_clean_one(tmp_path, saved):
    (tmp_path / "clean.yaml").write_text(CLEAN)
    (tmp_path / "été.yaml").write_bytes(saved)
    assert load_scenario(tmp_path / "été.yaml").file == load_scenario(tmp_path / "clean.yaml").file


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tolerance", "tolerence", "mission: unknown key 'tolerence'; did you mean 'tolerance'?"),
        ("version: 1", "version: 2", "version: this covey reads version 1, not 2"),
        ("version: 1", "world: {}", 'line 8: found duplicate key "world"'),
        ("tolerance: 0.3", "tolerance: .nan", "mission.tolerance: should be a finite number"),
        ("tolerance: 0.3", "tolerance: true", "mission.tolerance: should be a valid number"),
        ("tolerance: 0.3", "tolerance: 0,3", "mission: unknown key 3"),
        ("1, 0.3]", "1, 0,3]", "world.obstacles[0].circle: should be [x, y, radius], but has 4"),
        ("1, 0.3]", "1, -1]", "world.obstacles[0].circle[2]: should be greater than 0, not -1"),
        ("1, 0.3]", "1, 0.3]\n      speed: 1", "needs both to and speed"),
        ("[2, 1, 0.3]", "[0, -1.25, 3]", "robots[0].start: inside obstacles[0]"),
        ("[2, 1, 0.3]", "[-0.4, 0, 0.3]", "robots[0].start: a touches obstacles[0]"),
        ("[0, -1.25, 0]", "[0, -0.2, 0]", "robots[0].start: a touches b"),
        ("name: b", "name: a", "robots[1].name: 'a' is used twice"),
        ("name: b", "name: tb3-1", "robots[1].name: 'tb3-1' is not a ROS name"),
        ("[[3.0, 0]]", "[3.0, 0]", "mission.waypoints[0]: should be a list: [x, y]"),
        ("waypoints: [[3.0, 0]], ", "", "mission: give one of waypoints"),
        ("tolerance: 0.3", "speed: 1", "mission.speed: 1.0 is above the robot's 0.26"),
        (", [0, -1.25]]", "]", "formation.offsets: 1 offsets for 2 robots"),
        ("[0, -1.25]]", "[0, -0.3]]", "formation.offsets: a and b would be 0.30 m apart"),
        ("formation:", "formation:\n  graph: []", "joins b to the leader (Assumption 1)"),
        ("formation:", "formation:\n  graph: [[a, c]]", "formation.graph: no robot is named 'c'"),
        ("formation:", "formation:\n  graph: rnig", "formation.graph: unknown graph 'rnig'"),
        ("formation:", "formation:\n  gains: {k: 1}", "(34) needs k > 2.71; try gains: {k: 3.0,"),
        ("formation:", "formation:\n  gains: {gamma: 4}", "(35) needs gamma > 4.27"),
        ("formation:", "formation:\n  gains: {iota: 1}", "(36) needs iota < 0.9999"),
        ("formation:", "formation:\n  gains: {k: 50}", "stability needs over 25 Hz"),
        ("version: 1", "model: burgr", "model: no profile 'burgr'; did you mean 'burger'?"),
        ("world:", "world:\n  file: gone.yaml", "gone.yaml: No such file"),
        ("  obstacles", "\tobstacles", "line 9: found character '\\t'"),
        ("version: 1", "version:\xa01", "the file holds a no-break space"),
        (CLEAN, "", "should be a mapping"),
        (CLEAN, "[" * 5000, "not YAML"),
    ],
)
def test_bad_input_names_the_file_the_key_and_the_cause(tmp_path, old, new, message):
    path = tmp_path / "bad.yaml"
    path.write_text(CLEAN.replace(old, new))
    with pytest.raises(InputError, match=re.escape(message)) as caught:
        Stage(load_scenario(path), 0)
    assert str(caught.value).startswith(str(path))
    assert "\n" not in str(caught.value)


def test_with_no_shape_the_fleet_keeps_its_starting_one():
    starts = [(1, 1, 0), (1, 0, 0)]
    assert scenario(starts, (1, 5)).offsets.tolist() == [[0, 0], [0, -1]]
    turned = scenario(starts, (1, 5), formation={"frame": "route"}).offsets
    assert turned[1] == pytest.approx([-1, 0])


@pytest.mark.parametrize("shape", ["square", "line", "column", "wedge", "circle"])
@pytest.mark.parametrize("count", [2, 4, 7])
def test_shapes_keep_their_spacing(shape, count):
    offsets = shape_offsets(shape, count, 0.9)
    apart = np.linalg.norm(offsets[:, None] - offsets, axis=2) + np.diag([math.inf] * count)
    assert apart.min(1) == pytest.approx([0.9] * count)
    assert not offsets[0].any()


@pytest.mark.parametrize("family", ["clutter", "unexpected", "doors", "traps", "movers", "posts"])
def test_a_generated_world_depends_on_its_seed_alone(family):
    assert generate(family, 1) == generate(family, 1) != generate(family, 2)


def test_clutter_leaves_gaps():
    bodies = [obstacle_body("", obstacle) for obstacle in generate("clutter", 0)[4:]]
    assert len(bodies) == 22
    for a in bodies:
        others = [b.distances(a.edges[:, :2]).min() for b in bodies if b is not a]
        assert min(others) - a.edges[0, 4] > 0.69


def test_keys_can_be_changed_from_the_command_line():
    file = load_scenario("demo", ["faults.radio_loss=3e-1", "control.without=[actor]"]).file
    assert (file.faults.radio_loss, file.control.without) == (0.3, ("actor",))
    for change in ("faults.radio_los=1", "faults", "robots.name=a", "faults.radio_loss=2"):
        with pytest.raises(InputError, match="--set"):
            load_scenario("demo", [change])
