"""What a controller leaves on disk, so that a restart keeps its frame, its course and its stop."""

import math
import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from covey.errors import InputError
from covey.jit import Array
from covey.onboard import frame
from covey.output import ros_home, write_whole
from covey.scenario.schema import VERSION, Point, Pose, Version
from covey.scenario.yaml_file import Section

_SECTORS = 12
_View = Annotated[tuple[float, ...], Field(min_length=_SECTORS, max_length=_SECTORS)]


class Entry(Section):
    """A robot's situation at one moment."""

    version: Version = VERSION
    fingerprint: int
    base: str  # which run of the base's driver gave `reading`
    reading: Pose
    pose: Pose
    view: _View
    start_view: _View
    released: bool  # whether it has ever been started
    stop: int
    waypoints: Annotated[tuple[Point, ...], Field(min_length=1)]
    manual: bool
    exploring: bool = False
    driven: float | None = None  # how far through a commanded velocity it is
    shape: int
    spacing: float

    def continues(self, fingerprint: int, base: str, reading: frame.Pose, view: Array) -> bool:
        """Return whether the robot is where this entry left it, in the same mission.

        Odometry knows nothing of being carried. A robot counts as carried back if what it sees is
        clearly more like what it saw at its start than what it saw last.
        """
        moved = frame.compose(frame.invert(self.reading), reading)
        if (fingerprint, base) != (self.fingerprint, self.base) or math.hypot(*moved[:2]) > 1:
            return False
        turned = np.roll(view, round(moved[2] / math.tau * _SECTORS))
        from_last = np.minimum(abs(turned - self.view), 1).mean()
        from_start = np.minimum(abs(view - self.start_view), 1).mean()
        return bool(from_last < 2 * from_start + 0.15)


def logbook_path(name: str) -> Path:
    """Return where a robot's logbook is kept."""
    return ros_home() / f"{name}-{os.environ.get('ROS_DOMAIN_ID') or 0}.json"


def forget(names: list[str]) -> None:
    """Delete these robots' logbooks."""
    for name in names:
        logbook_path(name).unlink(missing_ok=True)


def view_of(ranges: Array) -> Array:
    """Return a typical range in a few sectors, up to 3 m. A teammate is too thin to change it."""
    seen = np.where(ranges > 0.05, ranges, np.inf).clip(max=3.0)
    return np.array([np.quantile([*part, 3.0], 0.35) for part in np.array_split(seen, _SECTORS)])


def read_entry(path: Path) -> Entry | None:
    """Return the last entry at `path`, if there is one."""
    with suppress(FileNotFoundError):
        try:
            return Entry.model_validate_json(path.read_bytes())
        except ValueError as error:
            raise InputError(
                f"{path}: not a logbook of this covey; put the robot at its start, and use --fresh"
            ) from error
    return None


def write_entry(path: Path, entry: Entry) -> None:
    """Replace the entry at `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, entry.model_dump_json(), durable=True)
