"""The files made for Gazebo. These tests need no Gazebo."""

import json
import shutil
from xml.etree import ElementTree

import pytest
from support import ROOT, covey, write_scenario

from covey.gazebo.export import write_shipped


def test_the_shipped_worlds_and_models_are_current(tmp_path):
    write_shipped(tmp_path)
    made = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(made) == 11
    for path in made:
        shipped = ROOT / path.relative_to(tmp_path)
        assert shipped.read_text() == path.read_text(), "run python -m covey.gazebo.export"


def test_every_bridged_topic_is_one_that_the_world_uses(tmp_path):
    obstacles = [{"box": [2, 2, 1, 1], "appears_within": 1, "to": [3, 3], "speed": 0.1}]
    path = write_scenario(tmp_path / "s.yaml", obstacles=obstacles)
    assert covey("sdf", path, "--wheel-odometry", "--out", tmp_path).returncode == 0
    world = ElementTree.parse(tmp_path / "world.sdf")
    used = {element.text for element in world.iter() if element.tag.endswith("topic")}
    used |= {"/clock", *(f"/{element.text}/touched" for element in world.iter("namespace"))}
    table = json.loads((tmp_path / "bridge.yaml").read_text())
    assert {link["gz_topic_name"] for link in table} == used
    assert list(world.iter("uri")) == []


@pytest.mark.skipif(shutil.which("gz"), reason="Gazebo is installed")
def test_a_missing_gazebo_is_named(tmp_path):
    done = covey("run", "--backend", "gazebo", cwd=tmp_path)
    assert done.returncode == 2
    assert "make demo-gazebo" in done.stderr
