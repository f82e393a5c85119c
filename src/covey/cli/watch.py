"""`covey watch`."""

import math
from typing import Annotated

import typer

from covey.cli import options

_COLUMNS = {
    "error m": "formation_error",
    "clear m": "clearance",
    "link s": "link_age",
    "volts": "battery",
    "status": "message",
}


def watch(
    scenario: options.ScenarioName,
    seconds: Annotated[float, typer.Option(help="End after so long.")] = math.inf,
) -> None:
    """Show a live table of the fleet, until Ctrl-C."""
    from rich.live import Live
    from rich.table import Table
    from rich.text import Text

    from covey.deploy.processes import require_ros
    from covey.scenario.fleet import load_scenario

    names = load_scenario(scenario).names
    require_ros()
    from covey.ros.operator import Operator
    from covey.ros.process import running

    with running(Operator, []) as node, Live(auto_refresh=False) as live:
        end = node.now() + seconds
        while not node.finished.is_set() and node.now() < end:
            node.wait(0.5)
            table = Table("robot", *_COLUMNS, box=None)
            for name in names:
                report = node.reports[name] if node.age(name) < 2 else {"message": "not heard"}
                cells = (Text(report.get(key, "")) for key in _COLUMNS.values())
                table.add_row(name, *cells, style="red" if report.get("faults", "?") else None)
            live.update(table, refresh=True)
