"""`covey reproduce`."""

import importlib
from enum import Enum
from typing import Annotated

import typer

from covey.cli import options


class Paper(str, Enum):
    """By its first author."""

    LIU = "liu"
    JIANG = "jiang"
    CHEN = "chen"


def reproduce(
    paper: Annotated[Paper, typer.Argument(help="By its first author.")],
    retrain: Annotated[
        bool, typer.Option("--retrain", help="Train everything at full size, which takes long.")
    ] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Keep what --retrain has finished in --out.")
    ] = False,
    seed: options.Seed = 0,
    out: options.Out = None,
    force: options.Force = False,
) -> None:
    """Run a paper's experiments, and write report.html and results.json."""
    from covey.output import claim_folder
    from covey.report.study import Study
    from covey.reproduce.findings import Findings

    if retrain or paper is not Paper.JIANG:
        options.require("torch", "training")
    module = importlib.import_module(f"covey.reproduce.{paper.value}")
    study = Study(module.TITLE, {"Seed": str(seed), "Retrained": "yes" if retrain else "no"})
    folder = claim_folder(out, paper.value, force)
    with options.progress_bar() as bar:
        findings = Findings(study, folder, seed, retrain, resume, bar)
        module.reproduce(findings)
    path = findings.write()
    for name, theirs, ours in findings.table():
        print(f"{name:36}{theirs:>10}{ours:>12}")
    print(f"report: {path.resolve()}")
