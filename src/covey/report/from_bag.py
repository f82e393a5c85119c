"""A live fleet's bags as a recording. With no ground truth, it holds what the robots believed."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from covey.control.signals import NEVER, TRACE, Mode, Reason
from covey.errors import InputError
from covey.jit import Array, Records, records
from covey.onboard.description import Description
from covey.report.atlas import Atlas
from covey.report.bag import bag_files, read_bag
from covey.report.recording import SAMPLE, SLOT_TOLERANCE, Recording
from covey.scenario.scenery import Body, scan_points
from covey.scenario.yaml_file import validate_json

_STEP = 0.05
_POINT = 0.05
_DEAD = 5.0
_MAX_POINTS = 60_000
_MAX_STEPS = 2_000_000


def read_recording(path: Path) -> Recording:
    """Read the bag at `path`, or all the bags under it, as one run."""
    descriptions: dict[str, Description] = {}
    parts: dict[str, list[tuple[Array, Records]]] = defaultdict(list)
    hits: Counter[complex] = Counter()
    for file in bag_files(path):
        traces: dict[str, list[tuple[float, Records]]] = defaultdict(list)
        for name, topic, time, message in read_bag(file, "description", "trace", "scan"):
            if topic == "description":
                descriptions[name] = validate_json(message.data, Description, f"{file}: {name}")
            elif topic == "trace":
                if message.data.nbytes != TRACE.itemsize:
                    raise InputError(f"{file}: /{name}/trace: not a trace of this covey")
                traces[name].append((time, np.frombuffer(message.data.tobytes(), TRACE)))
            elif name in descriptions and traces[name]:
                trace, offset = traces[name][-1][1][0], descriptions[name].profile.lidar_offset
                if trace["reason"] != Reason.NO_POSE:
                    pose = (trace["message"][key] for key in ("x", "y", "yaw"))
                    points = scan_points(message, offset, *pose) @ (1, 1j)
                    hits.update(np.round(points / _POINT).tolist())
        for name, entries in traces.items():
            if entries:
                stamps, values = zip(*entries, strict=True)
                parts[name].append(_on_leaders_clock(np.array(stamps), np.concatenate(values)))
    if not descriptions:
        raise InputError(f"{path}: holds no /NAME/description; record that, trace and scan")
    description = next(iter(descriptions.values()))
    scenario = description.resolved()
    names = tuple(name for name in scenario.names if name in parts)
    if not names:
        raise InputError(f"{path}: holds no /NAME/trace")
    notes = [f"{name}: no bag of it is here" for name in scenario.names if name not in names]
    atlas = Atlas(scenario.chart_corner) if scenario.file.mission.explore else None
    scenario = replace(scenario, names=names)
    times, samples, finished = _resample(path, [parts[name] for name in scenario.names], atlas)
    result = _result(times, samples, "explored" if atlas else "arrived", finished)
    result |= {"scenario": description.title, "stack": description.stack, "notes": notes}
    run = Recording(result, scenario, _seen(hits, samples), np.zeros(1), times, samples)
    return run.with_map(atlas) if atlas else run


def _on_leaders_clock(times: Array, traces: Records) -> tuple[Array, Records]:
    """Robots' clocks may be far apart, but each trace says what the leader's read."""
    anchor = traces["message"]["anchor"]
    known = anchor["stamp"] > -NEVER
    offsets = (anchor["stamp"] + anchor["age"] - times)[known]
    return (times + np.median(offsets), traces) if known.any() else (times[:0], traces[:0])


def _resample(
    path: Path, robots: list[list[tuple[Array, Records]]], atlas: Atlas | None
) -> tuple[Array, Records, bool]:
    joined = []
    for parts in robots:
        times, traces = (np.concatenate(column) for column in zip(*parts, strict=True))
        order = np.argsort(times)
        order = order[traces["reason"][order] != Reason.NO_POSE]
        if not len(order):
            raise InputError(f"{path}: a robot never had a pose, or never heard the leader")
        joined.append((times[order], traces[order]))
    start, end = max(times[0] for times, _ in joined), max(times[-1] for times, _ in joined)
    if (end - start) / _STEP > _MAX_STEPS:
        raise InputError(f"{path}: its bags span more than a day; keep each run in its own folder")
    grid = np.arange(start, end + _STEP / 2, _STEP)
    samples = records((len(grid), len(robots)), SAMPLE)
    for k, (times, traces) in enumerate(joined):
        held, sample = traces[np.searchsorted(times, grid, "right") - 1], samples[:, k]
        for name in ("x", "y", "yaw"):
            sample[name] = held["message"][name]
        for name in ("mode", "reason", "error", "clearance"):
            sample[name] = held[name]
        sample["place"] = held["message"]["place"]
        sample["mode"][grid - times[np.searchsorted(times, grid, "right") - 1] > _DEAD] = Mode.LOST
        sample["v"], sample["w"] = held["command"].T
        sample["slot_x"], sample["slot_y"] = held["slot"].T
        sample["disturbance_x"], sample["disturbance_y"] = held["disturbance"].T
    if atlas:
        times, traces = (np.concatenate(column) for column in zip(*joined, strict=True))
        for k in np.argsort(times).tolist():
            atlas.add(traces["message"]["tile"][k : k + 1], max(times[k] - start, 0.0))
    last = max(joined, key=lambda robot: robot[0][-1])[1][-1]
    return grid - start, samples, bool(last["message"]["anchor"]["finished"])


def _result(times: Array, samples: Records, success: str, finished: bool) -> dict[str, Any]:
    following = (samples["place"] > 0) & (samples["mode"] != Mode.LOST)
    errors, outcome = samples["error"][following], "stopped"
    in_place = (samples["error"][-1, following[-1]] < SLOT_TOLERANCE).all()
    if finished and (in_place or success == "explored"):
        outcome = success
    elif (samples["mode"][-1] == Mode.BLOCKED).any():
        outcome = "blocked"
    return {
        "outcome": outcome,
        "reason": "as the robots believed: poses are their own, and obstacles are their scans",
        "time": round(float(times[-1]), 3),
        "contacts": None,
        "min_clearance": round(float(samples["clearance"].min()), 5),
        "formation_rms": round(math.sqrt((errors**2).mean()), 5) if errors.size else 0.0,
        "backend": "recording",
    }


def _seen(hits: Counter[complex], samples: Records) -> list[Body]:
    """Return the places that were hit often, less the floor that robots drove over."""
    cells, counts = np.array(list(hits), complex), np.array(list(hits.values()), int)
    driven = np.unique(np.round((samples["x"] + 1j * samples["y"]) / _POINT))
    around = np.add.outer(np.arange(-2, 3), 1j * np.arange(-2, 3)).ravel()
    counts[np.isin(cells, np.add.outer(driven, around))] = 0
    often = np.argsort(-counts)[: min(_MAX_POINTS, (counts > 5).sum())]
    x, y = (cells[often] * _POINT).real, (cells[often] * _POINT).imag
    return [Body("scans", np.column_stack([x, y, x, y, np.full(len(x), _POINT / 2)]))]
