"""The nodes that make up a fleet. Launch files and the `covey` command start the same lists."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from covey.scenario.fleet import Scenario

Value = str | int | float | bool


@dataclass(frozen=True)
class NodeSpec:
    """One process: `ros2 run covey <executable>`. When a `decisive` one ends, all do."""

    executable: str
    namespace: str
    parameters: dict[str, Value]
    environment: dict[str, str] = field(default_factory=dict)
    decisive: bool = False


def confinement() -> dict[str, str]:
    """Return the variables that keep a simulation on this machine, away from real robots."""
    variables = {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
        "GZ_IP": "127.0.0.1",
    }
    if os.environ.get("ROS_DISTRO") == "humble":
        variables["ROS_LOCALHOST_ONLY"] = "1"
    return variables


def simulation_nodes(
    scenario: Scenario, stack: str, policy: Path | None, seed: int, speed: float, out: Path
) -> list[NodeSpec]:
    """Return the built-in simulator, and a controller and a watchdog for each robot."""
    common: dict[str, Value] = {"scenario": str(scenario.path.resolve()), "stack": stack}
    run: dict[str, Value] = {"seed": seed, "speed": speed, "out": str(out.resolve())}
    control: dict[str, Value] = {"policy": str(policy.resolve()) if policy else "", "relayed": True}
    clock: dict[str, Value] = {"use_sim_time": True}
    nodes = [NodeSpec("sim", "covey", common | run, confinement(), decisive=True)]
    for name in scenario.names:
        nodes.append(NodeSpec("controller", name, common | control | clock, confinement()))
        nodes.append(NodeSpec("watchdog", name, clock, confinement()))
    return nodes
