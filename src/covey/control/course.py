"""The leader's waypoints, which an operator may replace during a mission."""

import math
from collections.abc import Sequence

import numpy as np

from covey.jit import Array, Records


def leg_headings(start: Sequence[float], waypoints: Array, turns: bool) -> Array:
    """Return how far the shape is turned on each leg from the pose `start`."""
    headings, heading = np.zeros(len(waypoints)), start[2]
    if turns:
        for leg, (dx, dy) in enumerate(np.diff(np.vstack([start[:2], waypoints]), axis=0)):
            heading = headings[leg] = math.atan2(dy, dx) if dx or dy else heading
    return headings


def set_course(settings: Records, start: Sequence[float], waypoints: Array) -> None:
    """Write waypoints (legs, 2) into `SETTINGS`."""
    legs = settings["legs"] = len(waypoints)
    settings["waypoints"][0, :legs] = waypoints
    settings["headings"][0, :legs] = leg_headings(start, waypoints, settings["turns"][0])


def change_course(
    settings: Records, state: Records, start: Sequence[float], waypoints: Array
) -> None:
    """Replace the mission, whatever it was, with new waypoints."""
    set_course(settings, start, waypoints)
    settings["explores"] = settings["keyframes"] = state["roaming"] = state["manual"] = state[
        "leg"
    ] = 0
    planner, progress = state["safe"]["planner"], state["safe"]["progress"]
    planner["searching"] = planner["lost"] = planner["due"] = 0
    progress["doubted"] = progress["held"] = 0
