"""What a reproduction writes, and how it spreads its runs over the cores."""

import json
import math
import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rich.progress import Progress

from covey.lifetime import die_with_parent
from covey.output import write_whole
from covey.report.study import Study


def _start_worker() -> None:
    die_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@dataclass
class Findings:
    """A report, and the numbers of `results.json`."""

    study: Study
    folder: Path
    seed: int
    retrain: bool
    resume: bool
    bar: Progress
    results: dict[str, dict[str, float | None]] = field(default_factory=dict)

    def record(self, name: str, paper: float | None, ours: float) -> None:
        """Note a figure. One that the paper does not give, or that was never reached, is null."""
        self.results[name] = {"paper": paper, "ours": float(ours) if math.isfinite(ours) else None}

    def run(
        self, label: str, job: Callable[..., Any], cases: Sequence[tuple[Any, ...]]
    ) -> list[Any]:
        """Return `job(*case)` for each case, computed one to a core."""
        workers = min(len(os.sched_getaffinity(0)), len(cases))
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
        try:
            results = pool.map(job, *zip(*cases, strict=True))
            return list(self.bar.track(results, len(cases), description=label))
        finally:
            pool.shutdown(cancel_futures=True)

    def table(self) -> list[list[str]]:
        """Return the figures as text."""
        rows = [
            [name, *("-" if value is None else f"{value:.5g}" for value in pair.values())]
            for name, pair in self.results.items()
        ]
        return [["Name", "Paper", "Ours"], *rows]

    def write(self) -> Path:
        """Write `report.html`, then `results.json`. Return the report's path."""
        self.study.add("All figures", "As in results.json.", table=self.table())
        path = self.study.write(self.folder)
        write_whole(self.folder / "results.json", json.dumps(self.results, indent=2) + "\n")
        return path
