"""`covey up`."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from covey.cli import options


class WheelType(str, Enum):
    """The type of `cmd_vel`."""

    AUTO = "auto"
    TWIST = "twist"
    STAMPED = "stamped"


def up(
    scenario: options.ScenarioName,
    robot: Annotated[str, typer.Option(help="Only this robot's nodes; by default all.")] = "",
    autostart: Annotated[
        bool, typer.Option("--autostart", help="Drive when ready, without `covey start`.")
    ] = False,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="The robots stand at their starts: forget earlier runs.")
    ] = False,
    stack: options.Stack = options.StackName.SAFE,
    policy: options.PolicyPath = None,
    cmd_vel: Annotated[WheelType, typer.Option(help="The base's message type.")] = WheelType.AUTO,
    record: Annotated[
        Path | None, typer.Option("--record", "--out", help="A folder for each robot's rosbag.")
    ] = None,
    monitor: Annotated[bool, typer.Option("--monitor", help="Also run the monitor.")] = False,
) -> None:
    """Run the controller and the watchdog for real robots, until Ctrl-C."""
    from covey.deploy.nodes import monitor_node, robot_nodes
    from covey.deploy.processes import require_ros, run_nodes
    from covey.onboard.logbook import forget
    from covey.onboard.pilot import Pilot
    from covey.scenario.fleet import load_scenario
    from covey.scenario.policy_file import load_policy

    loaded = load_scenario(scenario)
    nodes = robot_nodes(loaded, robot, stack.value, policy, autostart, cmd_vel.value, record)
    require_ros()
    # Refuses a bad policy before anything starts, and compiles once for all the nodes.
    Pilot(loaded, loaded.names[0], load_policy(policy), stack.value)
    if fresh:
        forget([node.namespace for node in nodes])
    run_nodes(nodes + [monitor_node(loaded)] * monitor)
