"""`covey report`."""

from pathlib import Path
from typing import Annotated

import typer


def report(
    run: Annotated[Path, typer.Argument(help="A run's folder.")],
    out: Annotated[
        Path | None, typer.Option(help="Where to write; by default that folder.")
    ] = None,
) -> None:
    """Make a run's report.html."""
    from covey.report.page import write_report

    print(f"report: {write_report(run, out).resolve()}")
