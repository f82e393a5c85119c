"""Writing results so that nothing earlier is lost, and a kill never leaves half a file."""

import fcntl
import os
import time
from contextlib import nullcontext
from pathlib import Path
from typing import IO

from covey.errors import InputError

_RESULTS = (
    "result.json",
    "results.json",
    "summary.json",
    "trajectory.csv",
    "scene.json",
    "report.html",
)
# These could as well be a user's inputs, so only a command that writes them claims them.
MAP_FILES, TRAINING_FILES = (
    ("map.yaml", "map.pgm"),
    ("policy.npz", "progress.csv", "checkpoint.npz"),
)


def write_whole(path: Path, content: str | bytes, durable: bool = False) -> None:
    """Replace `path` with `content` in one step, which if `durable` survives a power cut."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def ros_home() -> Path:
    """Return the folder for what covey keeps between runs."""
    return Path(os.environ.get("ROS_HOME") or Path.home() / ".ros") / "covey"


def new_folder(parent: Path, name: str) -> Path:
    """Make and return a folder in `parent`, named after `name` and the time."""
    stem, count = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}", 1
    parent.mkdir(parents=True, exist_ok=True)
    while True:
        folder = parent / (stem if count == 1 else f"{stem}-{count}")
        try:
            folder.mkdir()
        except FileExistsError:
            count += 1
        else:
            return folder


def locked(folder: Path) -> IO[str]:
    """Keep other processes out of `folder` until the result is closed, or this process ends."""
    lock = (folder / ".lock").open("w")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        lock.close()
        raise InputError(f"{folder}: another run is writing there") from error
    return lock


def claim_folder(
    folder: Path | None,
    name: str,
    force: bool = False,
    resume: bool = False,
    also: tuple[str, ...] = (),
) -> Path:
    """Return a folder with no results in it: `folder`, or else a new one in `runs/`.

    To `resume`, it may hold those of a run that left a checkpoint. `also` names more results.
    """
    if folder is None:
        return new_folder(Path("runs"), name)
    folder.mkdir(parents=True, exist_ok=True)
    if resume and any(folder.glob("**/checkpoint.npz")):
        return folder
    for result in (*also, *_RESULTS):
        if (folder / result).exists():
            if not force:
                raise InputError(
                    f"{folder}: already holds {result}; choose another, or use --force"
                )
            with locked(folder) if (folder / ".lock").exists() else nullcontext():
                (folder / result).unlink()
    return folder
