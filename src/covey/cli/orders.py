"""`covey start` and `covey stop`."""

import sys

import typer

from covey.cli import options

_PATIENCE = 10.0


def start(scenario: options.ScenarioName) -> None:
    """Release a live fleet, unless a robot is missing or has a fault."""
    from covey.deploy.processes import require_ros
    from covey.scenario.fleet import load_scenario

    loaded = load_scenario(scenario)
    require_ros()
    from covey.ros.operator import Operator
    from covey.ros.process import running
    from covey.ros.survey import objections

    names = list(loaded.names)
    with running(Operator, []) as node:
        node.wait(3 * _PATIENCE, lambda: set(names) <= set(node.reports))
        node.wait(3.0, lambda: not objections(node, loaded))
        if lines := objections(node, loaded):
            print("not started:", *lines, sep="\n", file=sys.stderr)
            raise typer.Exit(1)
        if silent := node.order("start", names, _PATIENCE):
            node.order("stop", [name for name in names if name not in silent], _PATIENCE)
            print(f"stopped again, as {', '.join(silent)} did not confirm", file=sys.stderr)
            raise typer.Exit(1)
        print(f"started {', '.join(names)}")
        for name in names:
            if node.reports[name]["reason"] in ("no_pose", "no_scan"):
                print(f"{name} moves once it can sense; for now, {node.reports[name]['message']}")


def stop(scenario: options.ScenarioName) -> None:
    """Halt a live fleet until the next `covey start`."""
    from covey.deploy.processes import require_ros

    require_ros()
    from covey.ros.operator import Operator
    from covey.ros.process import running

    with running(Operator, []) as node:
        # The order goes out before the file is read: that takes time, and the file may be bad.
        with node.repeating("stop"):
            from covey.scenario.fleet import load_scenario

            names = list(load_scenario(scenario).names)
        if silent := node.order("stop", names, _PATIENCE):
            print(f"no confirmation from {', '.join(silent)}: go and check", file=sys.stderr)
            raise typer.Exit(1)
    print(f"stopped {', '.join(names)}")
