"""Watch a fleet in rviz and rqt: ros2 launch covey monitor.launch.py scenario:=lab.yaml."""

from launch import Action, LaunchDescription
from launch_ros.actions import Node

from covey.deploy.actions import Given, description, node_actions
from covey.deploy.displays import write_displays
from covey.deploy.nodes import monitor_node
from covey.output import new_folder, ros_home
from covey.scenario.fleet import load_scenario

ARGUMENTS = {
    "scenario": ("demo", "A scenario file, or a shipped one's name"),
    "rviz": ("true", "Open rviz"),
    "rqt": ("true", "Open rqt"),
    "node": ("true", "Run the monitor node; a simulation has its own"),
    "scans": ("true", "Draw scan points, which takes Wi-Fi"),
}


def _nodes(given: Given) -> list[Action]:
    scenario = load_scenario(given["scenario"])
    rviz, rqt = map(str, write_displays(scenario, new_folder(ros_home() / "displays", "fleet")))
    actions = node_actions([monitor_node(scenario, given.flag("scans"))] * given.flag("node"))
    if given.flag("rviz"):
        actions.append(Node(package="rviz2", executable="rviz2", arguments=["-d", rviz]))
    if given.flag("rqt"):
        arguments = ["--perspective-file", rqt]
        actions.append(Node(package="rqt_gui", executable="rqt_gui", arguments=arguments))
    return actions


def generate_launch_description() -> LaunchDescription:
    """Declare the arguments, then start the nodes."""
    return description(ARGUMENTS, _nodes)
