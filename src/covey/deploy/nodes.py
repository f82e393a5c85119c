"""The nodes that make up a fleet. Launch files and the `covey` command start the same lists."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from covey.errors import InputError, suggest
from covey.scenario.fleet import Scenario
from covey.scenario.schema import Faults

Value = str | int | float | bool

# A controller uses no BLAS, whose idle threads would only take memory.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class NodeSpec:
    """One process: `ros2 run covey <executable>`. When a `decisive` one ends, all do.

    So they do when the last `finite` one has.
    """

    executable: str
    namespace: str
    parameters: dict[str, Value]
    environment: dict[str, str] = field(default_factory=dict)
    decisive: bool = False
    respawn: bool = False
    finite: bool = False


def confinement() -> dict[str, str]:
    """Return the variables that keep a simulation on this machine, away from real robots."""
    variables = {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
        "GZ_IP": "127.0.0.1",
        "GAZEBO_IP": "127.0.0.1",
    }
    if os.environ.get("ROS_DISTRO") == "humble":
        variables["ROS_LOCALHOST_ONLY"] = "1"
    return variables


def absolute(path: Path | None) -> str:
    """Return a path as a parameter that works from any folder."""
    return str(path.resolve()) if path else ""


def chosen(names: tuple[str, ...], robot: str) -> tuple[str, ...]:
    """Return `robot` alone, or with no name all `names`."""
    if robot and robot not in names:
        raise InputError(f"robot: none is named {robot!r}; {suggest(robot, [*names])}")
    return (robot,) if robot else names


def robot_nodes(
    scenario: Scenario,
    robot: str,
    stack: str,
    policy: Path | None,
    autostart: bool,
    cmd_vel: str,
    record: Path | None,
) -> list[NodeSpec]:
    """Return the watchdog and the controller of `robot`, or with no name of every robot."""
    control: dict[str, Value] = {
        "scenario": absolute(scenario.path),
        "stack": stack,
        "policy": absolute(policy),
        "autostart": autostart,
        "record": absolute(record),
    }
    nodes = []
    for name in chosen(scenario.names, robot):
        nodes.append(NodeSpec("watchdog", name, {"cmd_vel": cmd_vel}, respawn=True))
        nodes.append(NodeSpec("controller", name, control, _ONE_THREAD, respawn=True))
    return nodes


def monitor_node(scenario: Scenario, scans: bool = True) -> NodeSpec:
    """Return the monitor."""
    return NodeSpec("monitor", "covey", {"scenario": absolute(scenario.path), "scans": scans})


def _simulated(
    scenario: Scenario, stack: str, policy: Path | None, judge: NodeSpec, **control: Value
) -> list[NodeSpec]:
    """Return `judge`, the monitor and each robot's nodes, on simulated time and confined."""
    nodes = [judge, monitor_node(scenario)]
    for node in robot_nodes(scenario, "", stack, policy, False, "twist", None):
        parameters = node.parameters | (control if node.executable == "controller" else {})
        nodes.append(replace(node, parameters=parameters | {"use_sim_time": True}, respawn=False))
    return [replace(node, environment=node.environment | confinement()) for node in nodes]


def _run(scenario: Scenario, seed: int, out: Path, **more: Value) -> dict[str, Value]:
    return {"scenario": absolute(scenario.path), "seed": seed, "out": absolute(out), **more}


def simulation_nodes(
    scenario: Scenario, stack: str, policy: Path | None, seed: int, speed: float, out: Path
) -> list[NodeSpec]:
    """Return the nodes of a mission in the built-in simulator."""
    sim = NodeSpec(
        "sim", "covey", _run(scenario, seed, out, stack=stack, speed=speed), decisive=True
    )
    return _simulated(
        scenario,
        stack,
        policy,
        sim,
        autostart=True,
        relayed=scenario.file.faults.touch_radio,
        exact_pose=not scenario.drifts,
    )


def gazebo_nodes(
    scenario: Scenario,
    stack: str,
    policy: Path | None,
    seed: int,
    out: Path,
    wheel_odometry: bool = False,
    gui: bool = False,
    classic: bool = False,
) -> list[NodeSpec]:
    """Return the nodes of a mission in Gazebo, without Gazebo and its bridge."""
    if scenario.file.faults != Faults():
        raise InputError(f"{scenario.path}: faults: only the built-in simulator injects them")
    parameters = _run(scenario, seed, out, stack=stack, gui=gui, classic=classic)
    referee = NodeSpec("referee", "covey", parameters, decisive=True)
    return _simulated(scenario, stack, policy, referee, exact_pose=not wheel_odometry)


def bridge_node(scenario: Scenario, seed: int, speed: float, out: Path, wheels: bool) -> NodeSpec:
    """Return the node that runs Gazebo and bridges it, in place of `ros_gz`."""
    parameters = _run(scenario, seed, out, speed=speed, wheel_odometry=wheels)
    return NodeSpec("bridge", "covey", parameters, confinement(), decisive=True)
