"""A run's folder: `trajectory.csv`, `result.json` and `scene.json`."""

import json
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from covey.control.safe.memory import CELL
from covey.control.signals import Mode, Reason
from covey.errors import InputError
from covey.jit import Array, Records, layout
from covey.output import write_whole
from covey.report.atlas import Atlas, encoded_png
from covey.scenario.fleet import Scenario
from covey.scenario.scenery import Body

VERSION = 1
SLOT_TOLERANCE = 0.3
SUCCESSES = ("arrived", "explored")

# One robot at one time. These are the columns of `trajectory.csv` after `t` and `robot`.
SAMPLE = layout(
    x=float,
    y=float,
    yaw=float,
    v=float,
    w=float,
    mode=int,
    error=float,
    reason=int,
    clearance=float,
    slot_x=float,
    slot_y=float,
    disturbance_x=float,
    disturbance_y=float,
    place=int,
)
COLUMNS = tuple(SAMPLE.names or ())
WORDS = {
    "mode": [mode.name.lower() for mode in Mode],
    "reason": [reason.name.lower() if reason else "" for reason in Reason],
}


@dataclass(frozen=True)
class Recording:
    """A finished mission. `samples` is (times, robots) of `SAMPLE`."""

    result: dict[str, Any]
    scenario: Scenario
    bodies: list[Body]
    appeared: Array  # when each body did; inf if never
    times: Array
    samples: Records
    atlas: Atlas | None = None
    growth: dict[str, Any] | None = None

    def with_map(self, atlas: Atlas, floor: Array | None = None) -> "Recording":
        """Add what the fleet explored. `floor` marks the cells that it could have, if known."""
        times = np.linspace(0, self.times[-1], min(len(self.times), 2000))
        area, total = atlas.growth(times, floor), None if floor is None else floor.sum() * CELL**2
        result = self.result | {"explored_area": round(float(area[-1]), 2)}
        if total:
            covered = times[area >= 0.95 * total]
            result["coverage"] = round(float(area[-1] / total), 4)
            result["time_to_95"] = round(float(covered[0]), 1) if len(covered) else None
        growth = {"t": times.round(2).tolist(), "area": area.round(2).tolist(), "total": total}
        return replace(self, result=result, atlas=atlas, growth=growth)

    def save(self, folder: Path, trajectory: bool = True) -> None:
        """Write the run. `result.json` comes last, so a folder that has it is whole."""
        folder.mkdir(parents=True, exist_ok=True)
        if self.atlas:
            self.atlas.save(folder)
        if trajectory:
            write_whole(folder / "trajectory.csv", self._csv())
            write_whole(folder / "scene.json", json.dumps(self._scene()))
        result = json.dumps({"version": VERSION} | self.result, indent=2)
        write_whole(folder / "result.json", result + "\n")

    def _csv(self) -> str:
        names, flat = self.scenario.names, self.samples.ravel()
        columns = [np.repeat(self.times, len(names)).tolist(), names * len(self.times)]
        for name in COLUMNS:
            values = np.array(WORDS[name])[flat[name]] if name in WORDS else flat[name]
            columns.append(values.tolist())
        row = (
            "%.4f,%s,"
            + ",".join("%s" if SAMPLE[name].kind == "i" else "%.5f" for name in COLUMNS)
            + "\n"
        )
        rows = "".join(row % values for values in zip(*columns, strict=True))
        return ",".join(("t", "robot", *COLUMNS)) + "\n" + rows

    def _scene(self) -> dict[str, Any]:
        scenario = self.scenario
        explored = self.atlas.drawn(self.times[-1]) if self.atlas else None
        return {
            "version": VERSION,
            "map": explored,
            "growth": self.growth,
            "names": scenario.names,
            "robot": {name: float(scenario.robot[name]) for name in scenario.robot.dtype.names},
            "waypoints": scenario.file.mission.waypoints,
            "tolerance": scenario.file.mission.tolerance,
            "bodies": [_drawn(*pair) for pair in zip(self.bodies, self.appeared, strict=True)],
        }


def _drawn(body: Body, appeared: float) -> dict[str, Any]:
    if body.raster:
        encoded = encoded_png(~body.raster.solid)
        return {"png": encoded, "resolution": body.raster.resolution, "origin": body.raster.origin}
    drawn: dict[str, Any] = {"edges": body.edges.round(4).tolist(), "closed": body.closed}
    if body.speed:
        drawn |= {"travel": body.travel, "speed": body.speed}
    if body.appears_within:
        drawn |= {"sudden": True, "appeared": float(appeared) if math.isfinite(appeared) else None}
    return drawn


def read_json(path: Path, *keys: str) -> dict[str, Any]:
    """Read one of a run's JSON files, which must have `keys`."""
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path}: not JSON: {error}") from error
    for key in ("version", *keys):
        if not isinstance(content, dict) or key not in content:
            raise InputError(f"{path}: {key}: missing")
        if content["version"] != VERSION:
            found = content["version"]
            raise InputError(f"{path}: version: this covey reads {VERSION}, not {found!r:.20}")
    return dict(content)


def read_trajectory(path: Path, names: list[str]) -> dict[str, Array]:
    """Return each column of a `trajectory.csv` as (times, robots)."""
    kinds = [(name, "U64" if name in (*WORDS, "robot") else float) for name in _HEADER]
    try:
        with path.open(encoding="utf-8-sig") as file:
            if file.readline().strip() != ",".join(_HEADER):
                raise ValueError(f"the header should be {','.join(_HEADER)}")
            table = np.loadtxt(file, kinds, delimiter=",", ndmin=1).reshape(-1, len(names))
        if not len(table) or (table["robot"] != names).any():
            raise ValueError(f"each time should have a row for {', '.join(names)}, in that order")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error
    return {name: table[name] for name in _HEADER}


_HEADER = ("t", "robot", *COLUMNS)
