"""A real robot's nodes: ros2 launch covey robot.launch.py scenario:=lab.yaml robot:=tb3_0."""

from launch import Action, LaunchDescription

from covey.deploy.actions import Given, description, node_actions
from covey.deploy.nodes import robot_nodes
from covey.onboard.logbook import forget
from covey.onboard.pilot import Pilot
from covey.scenario.fleet import load_scenario
from covey.scenario.policy_file import load_policy

ARGUMENTS = {
    "scenario": (None, "A scenario file, or a shipped one's name"),
    "robot": ("", "Only this robot's nodes; by default all"),
    "autostart": ("false", "Drive when ready, without `covey start`"),
    "fresh": ("false", "The robots stand at their starts: forget earlier runs"),
    "stack": ("safe", "The controller: safe or paper"),
    "policy": ("", "An actor to use instead of the shipped one"),
    "cmd_vel": ("auto", "The base's message type: auto, twist or stamped"),
    "record": ("", "A folder for each robot's rosbag"),
}


def _nodes(given: Given) -> list[Action]:
    scenario, stack, policy = load_scenario(given["scenario"]), given["stack"], given.path("policy")
    choices = given.flag("autostart"), given["cmd_vel"], given.path("record")
    nodes = robot_nodes(scenario, given["robot"], stack, policy, *choices)
    # Refuses bad input before anything starts, and compiles once for all the nodes.
    Pilot(scenario, scenario.names[0], load_policy(policy), stack)
    if given.flag("fresh"):
        forget([node.namespace for node in nodes])
    return node_actions(nodes)


def generate_launch_description() -> LaunchDescription:
    """Declare the arguments, then start the nodes."""
    return description(ARGUMENTS, _nodes)
