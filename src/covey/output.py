"""Writing results so that nothing earlier is lost, and a kill never leaves half a file."""

import itertools
import os
import time
from pathlib import Path

from covey.errors import InputError

_RESULTS = (
    "result.json",
    "trajectory.csv",
    "scene.json",
    "report.html",
    "summary.json",
    "policy.npz",
    "progress.csv",
)


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace `path` with `content` in one step."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def claim_folder(folder: Path | None, name: str, force: bool = False) -> Path:
    """Return a folder with no results in it: `folder`, or else a new one in `runs/`."""
    if folder is None:
        stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
        Path("runs").mkdir(exist_ok=True)
        for count in itertools.count(1):
            folder = Path("runs", stem if count == 1 else f"{stem}-{count}")
            try:
                folder.mkdir()
            except FileExistsError:
                continue
            return folder
    assert folder is not None
    folder.mkdir(parents=True, exist_ok=True)
    for result in _RESULTS:
        if (folder / result).exists() and not force:
            raise InputError(f"{folder}: already holds {result}; choose another, or use --force")
        (folder / result).unlink(missing_ok=True)
    return folder
