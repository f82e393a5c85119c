"""The fleet as rviz markers, and its map, all in the shared frame."""

import array
import colorsys
import math
from collections.abc import Iterable
from typing import Any

from geometry_msgs.msg import Point
from nav_msgs.msg import OccupancyGrid
from visualization_msgs.msg import Marker

from covey.control.safe.memory import CELL
from covey.control.signals import Mode
from covey.jit import Array, Record
from covey.ros.messages import set_pose
from covey.ros.topics import FRAME


def blank_marker(
    group: str, robot: int, kind: int, size: tuple[float, ...], alpha: float = 1.0
) -> Any:
    """Return a marker in a robot's colour."""
    marker = Marker(ns=group, id=robot, type=kind)
    marker.header.frame_id = FRAME
    marker.lifetime.sec = 2
    marker.scale.x, marker.scale.y, marker.scale.z = map(float, size)
    colour, hue = marker.color, (0.56 + 0.38 * robot) % 1
    (colour.r, colour.g, colour.b), colour.a = colorsys.hsv_to_rgb(hue, 0.7, 0.95), alpha
    return marker


def _drawn(group: str, robot: int, kind: int, width: float, points: Iterable[Any]) -> Any:
    marker = blank_marker(group, robot, kind, (width, width, 0))
    marker.points = [Point(x=float(x), y=float(y)) for x, y in points]
    return marker


def robot_markers(
    k: int, name: str, robot: Record, trace: Record, trail: Any, links: Any, scan: Any
) -> list[Any]:
    """Return one robot's body, label, slot, trail, links and scan points."""
    x, y, yaw = (float(trace["message"][key]) for key in ("x", "y", "yaw"))
    size = (robot["front"] - robot["back"], 2 * robot["side"], robot["lidar_height"])
    body, middle = (
        blank_marker("bodies", k, Marker.CUBE, size),
        (robot["front"] + robot["back"]) / 2,
    )
    set_pose(body.pose, x + middle * math.cos(yaw), y + middle * math.sin(yaw), yaw)
    body.pose.position.z = body.scale.z / 2
    label = blank_marker("labels", k, Marker.TEXT_VIEW_FACING, (0, 0, 0.15))
    label.text = f"{name}\n{Mode(trace['mode']).name.lower()}"
    set_pose(label.pose, x, y + 0.4, 0)
    slot = blank_marker("slots", k, Marker.CYLINDER, (0.6, 0.6, 0.01), 0.3)
    set_pose(slot.pose, trace["slot"][0], trace["slot"][1], 0)
    drawn = (
        _drawn("trails", k, Marker.LINE_STRIP, 0.02, trail),
        _drawn("links", k, Marker.LINE_LIST, 0.01, (p for end in links for p in ((x, y), end))),
        _drawn("scans", k, Marker.POINTS, 0.03, scan),
    )
    return [body, label, slot, *(marker for marker in drawn if len(marker.points) > 1)]


def occupancy_grid(cells: Array, origin: list[float], now: Any) -> Any:
    """Return an `Atlas.occupancy` as a message."""
    grid = OccupancyGrid(data=array.array("b", cells.tobytes()))
    grid.header.frame_id, grid.header.stamp = FRAME, now.to_msg()
    grid.info.resolution, (grid.info.height, grid.info.width) = CELL, cells.shape
    set_pose(grid.info.origin, *origin)
    return grid
