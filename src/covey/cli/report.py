"""`covey report`."""

from pathlib import Path
from typing import Annotated

import typer

from covey.cli import options


def report(
    run: Annotated[Path, typer.Argument(help="A run's folder, a rosbag, or a folder of rosbags.")],
    out: Annotated[
        Path | None, typer.Option(help="Where to write; by default that folder.")
    ] = None,
    force: options.Force = False,
) -> None:
    """Make a run's report.html."""
    from covey.report.page import write_report

    if run.suffix == ".mcap" or (not (run / "result.json").exists() and any(run.rglob("*.mcap"))):
        from covey.output import claim_folder
        from covey.report.from_bag import read_recording

        recording = read_recording(run)
        folder = out or (run if run.is_dir() else run.parent)
        run = out = claim_folder(folder, "", force, also=recording.scenario.outputs)
        recording.save(run)
    print(f"report: {write_report(run, out).resolve()}")
