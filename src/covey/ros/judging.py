"""What the two nodes that judge a mission both do."""

import time
from pathlib import Path
from typing import Any

from covey.report.page import write_report
from covey.sim.stage import Stage


def tell_progress(steps: int, dt: float) -> None:
    """Print the simulated time now and then, for the command that started the node."""
    if steps % round(5 / dt) == 0:
        print(f"simulated {steps * dt:.0f} s", flush=True)


def save_run(stage: Stage, folder: Path, began: float, **about: Any) -> None:
    """Write the run's folder, also for a mission that was cut short. `began` is monotonic."""
    referee = stage.referee
    if not referee.outcome:
        referee.end("stopped", "interrupted")
    wall = time.monotonic() - began
    run = stage.recording(**about)
    run.result["real_time_factor"] = round(run.result["time"] / wall, 2)
    run.save(folder)
    print(f"{referee.outcome}; report: {write_report(folder).resolve()}", flush=True)
