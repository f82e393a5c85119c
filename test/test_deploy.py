import ast
import json

import pytest
from support import ROOT

from covey.deploy.displays import write_displays
from covey.deploy.nodes import bridge_node, gazebo_nodes, robot_nodes, simulation_nodes
from covey.deploy.training import TrainerSettings, training_nodes
from covey.errors import InputError
from covey.scenario.fleet import load_scenario


def test_a_robot_runs_only_its_own_two_nodes_on_the_real_network():
    nodes = robot_nodes(load_scenario("demo"), "tb3_2", "safe", None, False, "auto", None)
    assert [(n.namespace, n.executable) for n in nodes] == [
        ("tb3_2", "watchdog"),
        ("tb3_2", "controller"),
    ]
    assert not nodes[1].parameters["autostart"]
    assert not any("ROS" in name for node in nodes for name in node.environment)
    with pytest.raises(InputError, match="none is named 'tb3_9'"):
        robot_nodes(load_scenario("demo"), "tb3_9", "safe", None, False, "auto", None)


def test_ros2_run_has_a_script_for_every_node():
    demo = load_scenario("demo")
    nodes = [bridge_node(demo, 0, 1.0, ROOT, False), *gazebo_nodes(demo, "safe", None, 0, ROOT)]
    nodes += simulation_nodes(demo, "safe", None, 0, 1.0, ROOT)
    nodes += training_nodes(trainers("sim"), 4)
    assert {node.executable for node in nodes} == {path.name for path in ROOT.glob("scripts/*")}


def trainers(source):
    return TrainerSettings(ROOT, (), load_scenario("demo"), source, 0, None, ROOT)


def test_simulated_trainers_are_confined_and_real_robots_wait_for_a_start():
    for node in training_nodes(trainers("gazebo"), 4):
        assert node.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    trainer, _, controller = training_nodes(trainers("robot"), 4, "tb3_1")
    assert (trainer.namespace, trainer.environment) == ("tb3_1", {})
    assert controller.parameters["practice"]
    assert not controller.parameters["autostart"]


def test_the_displays_are_made_for_the_scenarios_robots(tmp_path):
    rviz, rqt = (json.loads(p.read_text()) for p in write_displays(load_scenario("demo"), tmp_path))
    manager = rviz["Visualization Manager"]
    assert manager["Global Options"]["Fixed Frame"] == "map"
    assert manager["Displays"][1]["Topic"]["Value"] == "/covey/markers"
    assert manager["Views"]["Current"]["X"] == 5.75
    plot = rqt["groups"]["pluginmanager"]["groups"]["plugin__rqt_plot__Plot__3"]["groups"]["plugin"]
    topics = ast.literal_eval(plot["keys"]["topics"]["repr"])
    assert topics == [f"/tb3_{k}/clearance/data" for k in range(4)]
