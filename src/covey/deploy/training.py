"""The nodes that train a fleet: `train.launch.py` and `covey train` start the same list."""

from dataclasses import dataclass, replace
from pathlib import Path

from covey.deploy.nodes import NodeSpec, Value, absolute, chosen, confinement, robot_nodes
from covey.errors import InputError
from covey.output import TRAINING_FILES, claim_folder
from covey.scenario.fleet import Scenario

SOURCES = ("sim", "gazebo", "robot")


def learner_names(scenario: Scenario | None, count: int) -> tuple[str, ...]:
    """Return the scenario's robots, or else names for `count` learners."""
    return scenario.names if scenario else tuple(f"tb3_{k}" for k in range(count))


@dataclass(frozen=True)
class TrainerSettings:
    """What every trainer of a run is told."""

    config: Path
    changes: tuple[str, ...]
    scenario: Scenario | None
    source: str
    seed: int
    policy: Path | None
    out: Path
    device: str = "cpu"
    period: float = 2.0


def training_nodes(settings: TrainerSettings, learners: int, robot: str = "") -> list[NodeSpec]:
    """Return a trainer for `robot`, or for all; for real robots, their own nodes too."""
    scenario, source = settings.scenario, settings.source
    if source not in SOURCES:
        raise InputError(f"source: should be {', '.join(SOURCES)}, not {source!r}")
    parameters: dict[str, Value] = {
        "config": absolute(settings.config),
        "changes": "\n".join(settings.changes),
        "scenario": absolute(scenario.path if scenario else None),
        "source": source,
        "seed": settings.seed,
        "policy": absolute(settings.policy),
        "out": absolute(settings.out),
        "resume": True,
        "device": settings.device,
        "period": settings.period,
    }
    # One trainer of several has its peers on other machines.
    environment = {} if robot or source == "robot" else confinement()
    names = chosen(learner_names(scenario, learners), robot)
    nodes = [NodeSpec("trainer", name, parameters, environment, finite=True) for name in names]
    if source != "robot":
        return nodes
    if not scenario:
        raise InputError("scenario: real robots need one, to say who they are and where they start")
    for node in robot_nodes(scenario, robot, "safe", None, False, "auto", None):
        practice = {"practice": True} if node.executable == "controller" else {}
        nodes.append(replace(node, parameters=node.parameters | practice))
    return nodes


def claim_folders(nodes: list[NodeSpec], force: bool, resume: bool) -> list[Path]:
    """Return each trainer's folder. The nodes always resume, so that they can be restarted."""
    folders = [Path(str(n.parameters["out"]), n.namespace) for n in nodes if n.finite]
    return [claim_folder(folder, folder.name, force, resume, TRAINING_FILES) for folder in folders]
