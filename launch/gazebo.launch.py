"""A mission in Gazebo: ros2 launch covey gazebo.launch.py scenario:=demo."""

import os
import shlex

from launch import Action, LaunchDescription
from launch.actions import SetEnvironmentVariable
from launch_ros.actions import Node

from covey.deploy.actions import Given, description, include, node_actions
from covey.deploy.displays import write_displays
from covey.deploy.nodes import confinement, gazebo_nodes
from covey.gazebo.export import export
from covey.gazebo.robot import Flavour
from covey.output import claim_folder
from covey.scenario.fleet import load_scenario
from covey.scenario.policy_file import load_policy
from covey.sim.mission import Mission

ARGUMENTS = {
    "scenario": ("demo", "A scenario file, or a shipped one's name"),
    "gui": ("true", "Open Gazebo's window"),
    "rviz": ("false", "Open rviz"),
    "stack": ("safe", "The controller: safe or paper"),
    "policy": ("", "An actor to use instead of the shipped one"),
    "wheel_odometry": ("false", "Give the robots wheel odometry instead of true poses"),
    "classic": (str(os.environ.get("ROS_DISTRO") == "humble"), "Use Gazebo Classic"),
    "seed": ("0", "For generated worlds"),
    "speed": ("1.0", "At most this many times real time"),
    "out": ("", "Where to write; by default a new folder in runs/"),
}


def _actions(given: Given) -> list[Action]:
    scenario, policy, gui = (
        load_scenario(given["scenario"]),
        given.path("policy"),
        given.flag("gui"),
    )
    stack, seed = given["stack"], int(given["seed"])
    flavour = Flavour(given.flag("classic"), given.flag("wheel_odometry"))
    # Refuses bad input before anything starts, and compiles once for all the nodes.
    Mission(scenario, load_policy(policy), stack, seed).step()
    out = claim_folder(given.path("out"), scenario.path.stem).resolve()
    world, config = export(scenario, seed, float(given["speed"]), flavour, out)
    variables = confinement() | world.environment() | {"GZ_PARTITION": f"covey-{os.getpid()}"}
    actions = [SetEnvironmentVariable(name, value) for name, value in variables.items()]
    if flavour.classic:
        server = {"world": str(world.path), "params_file": str(config), "server_required": "true"}
        actions.append(include("gazebo_ros", "gzserver.launch.py", server))
        actions += [include("gazebo_ros", "gzclient.launch.py", {})] * gui
    else:
        # ros_gz_sim hands these words to a shell.
        words = shlex.join(["-r", *["-s", "--headless-rendering"] * (not gui), str(world.path)])
        server = {"gz_args": words, "on_exit_shutdown": "true"}
        actions.append(include("ros_gz_sim", "gz_sim.launch.py", server))
        bridge = [{"config_file": str(config)}]
        actions.append(
            Node(package="ros_gz_bridge", executable="parameter_bridge", parameters=bridge)
        )
    if given.flag("rviz"):
        layout = ["-d", str(write_displays(scenario, out)[0])]
        actions.append(Node(package="rviz2", executable="rviz2", arguments=layout))
    return actions + node_actions(
        gazebo_nodes(
            scenario, stack, policy, seed, out, flavour.wheel_odometry, gui, flavour.classic
        )
    )


def generate_launch_description() -> LaunchDescription:
    """Declare the arguments, then start Gazebo and the nodes."""
    return description(ARGUMENTS, _actions)
