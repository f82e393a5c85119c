"""A run's folder as one HTML page that opens offline."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from covey.errors import InputError
from covey.jit import Array
from covey.report.html import write_page
from covey.report.recording import read_json, read_trajectory

# The page holds at most this many samples of all robots together, however long the run.
_SAMPLES = 24_000
_RESULT_KEYS = ("outcome", "reason", "time", "contacts", "min_clearance", "formation_rms")


def write_report(run: Path, out: Path | None = None) -> Path:
    """Write `report.html` for the run in the folder `run`, and return its path."""
    result = read_json(run / "result.json", *_RESULT_KEYS)
    if not (run / "scene.json").exists():
        raise InputError(f"{run}: holds no scene.json; covey eval keeps it with --trajectories")
    scene = read_json(run / "scene.json", "names", "robot", "waypoints", "tolerance", "bodies")
    track = _thinned(read_trajectory(run / "trajectory.csv", scene["names"]))
    return write_page("run.html", out or run, result=result, data={"scene": scene, "track": track})


def _thinned(columns: dict[str, Array]) -> dict[str, Any]:
    """Return lists by robot and time. Thinning keeps each peak of error and dip of clearance."""
    count, robots = columns["t"].shape
    stride = max(math.ceil(count * robots / _SAMPLES), 1)
    kept = np.unique([*range(0, count, stride), count - 1])
    thin = {name: values[kept] for name, values in columns.items() if name != "robot"}
    thin["error"] = np.maximum.reduceat(columns["error"], kept)
    thin["clearance"] = np.minimum.reduceat(columns["clearance"], kept)
    track = {k: (v.round(4) if v.dtype.kind == "f" else v).T.tolist() for k, v in thin.items()}
    return track | {"t": track["t"][0]}
