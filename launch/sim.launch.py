"""The real nodes against the built-in simulator: ros2 launch covey sim.launch.py scenario:=demo."""

from launch import Action, LaunchDescription

from covey.deploy.actions import Given, description, node_actions
from covey.deploy.nodes import simulation_nodes
from covey.output import claim_folder
from covey.scenario.fleet import load_scenario
from covey.scenario.policy_file import load_policy
from covey.sim.mission import Mission

ARGUMENTS = {
    "scenario": ("demo", "A scenario file, or a shipped one's name"),
    "stack": ("safe", "The controller: safe or paper"),
    "policy": ("", "An actor to use instead of the shipped one"),
    "seed": ("0", "For noise and generated worlds"),
    "speed": ("1.0", "At most this many times real time"),
    "out": ("", "Where to write; by default a new folder in runs/"),
}


def _nodes(given: Given) -> list[Action]:
    scenario, policy = load_scenario(given["scenario"]), given.path("policy")
    stack, seed, speed = given["stack"], int(given["seed"]), float(given["speed"])
    # Refuses bad input before anything starts, and compiles once for all the nodes.
    Mission(scenario, load_policy(policy), stack, seed).step()
    out = claim_folder(given.path("out"), scenario.path.stem)
    return node_actions(simulation_nodes(scenario, stack, policy, seed, speed, out))


def generate_launch_description() -> LaunchDescription:
    """Declare the arguments, then start the nodes."""
    return description(ARGUMENTS, _nodes)
