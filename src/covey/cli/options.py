"""Options and terminal output that subcommands share."""

import importlib.util
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from covey.errors import InputError

if TYPE_CHECKING:
    from rich.progress import Progress


class StackName(str, Enum):
    """Which controller drives."""

    SAFE = "safe"
    PAPER = "paper"


ScenarioName = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A scenario file, or a shipped one's name.")
]
Stack = Annotated[StackName, typer.Option(help="The controller.")]
PolicyPath = Annotated[
    Path | None, typer.Option("--policy", help="An actor to use instead of the shipped one.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="For noise and generated worlds.")]
Out = Annotated[Path | None, typer.Option(help="Where to write; by default a new folder in runs/.")]
WheelOdometry = Annotated[
    bool, typer.Option("--wheel-odometry", help="In Gazebo: wheel odometry instead of true poses.")
]
Changes = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a key of the file.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace earlier results in --out.")]


def require(module: str, purpose: str) -> None:
    """Refuse to go on without a library of the `train` extra."""
    if importlib.util.find_spec(module) is None:
        raise InputError(f"{purpose} needs {module}: run pip install '.[train]' in covey's folder")


def progress_bar() -> "Progress":
    """Return a bar that draws on standard error, and only on a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    label = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
