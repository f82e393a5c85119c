"""A trainer for each robot: ros2 launch covey train.launch.py source:=sim."""

from launch import Action, LaunchDescription

from covey.assets import find
from covey.deploy.actions import Given, description, node_actions
from covey.deploy.training import TrainerSettings, claim_folders, training_nodes
from covey.learn.config import load_config
from covey.output import TRAINING_FILES, claim_folder
from covey.scenario.fleet import load_scenario

ARGUMENTS = {
    "config": ("default", "A training configuration, or a shipped one's name"),
    "scenario": ("", "Names the learners; needed for real robots"),
    "source": ("sim", "Where experience comes from: sim, gazebo or robot"),
    "robot": ("", "Only this learner, which then looks for the others on the network"),
    "policy": ("", "An actor to fine-tune"),
    "seed": ("0", "The same on every machine"),
    "period": ("2.0", "The least time between a trainer's packets, in seconds"),
    "device": ("cpu", "Torch's: cpu, cuda, cuda:1"),
    "resume": ("false", "Continue the run in `out`"),
    "out": ("", "Where to write; by default a new folder in runs/"),
}


def _nodes(given: Given) -> list[Action]:
    config, resume = find("training", given["config"]), given.flag("resume")
    learners = load_config(config).learners
    scenario = load_scenario(given["scenario"]) if given["scenario"] else None
    out = claim_folder(given.path("out"), "train", resume=resume, also=TRAINING_FILES)
    run = given["source"], int(given["seed"]), given.path("policy"), out, given["device"]
    settings = TrainerSettings(config, (), scenario, *run, float(given["period"]))
    nodes = training_nodes(settings, learners, given["robot"])
    claim_folders(nodes, False, resume)
    return node_actions(nodes)


def generate_launch_description() -> LaunchDescription:
    """Declare the arguments, then start the nodes."""
    return description(ARGUMENTS, _nodes)
