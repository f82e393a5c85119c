"""A world as the simulator needs it: outlines in the plane of the lidar."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from covey.jit import Array
from covey.scenario.schema import Obstacle


@dataclass(frozen=True)
class Raster:
    """The cells of a map: `solid` is (rows, columns), with row 0 at `origin` (x, y, yaw)."""

    solid: Array
    resolution: float
    origin: tuple[float, float, float]


@dataclass(frozen=True)
class Body:
    """One obstacle. `edges` is (n, 5): segments ax, ay, bx, by, or a circle x, y, x, y, radius."""

    name: str
    edges: Array
    closed: bool = True
    appears_within: float = 0.0
    travel: tuple[float, float] = (0.0, 0.0)
    speed: float = 0.0
    raster: Raster | None = None

    def spans(self, xs: Array) -> bool:
        """Return whether the body reaches into the range of `xs`."""
        ends, radius = self.edges[:, 0:4:2].ravel().tolist(), self.edges[0, 4]
        return bool(min(ends) - radius <= xs.max() and xs.min() <= max(ends) + radius)

    def distances(self, points: Array) -> Array:
        """Return the distance to the body from each of `points` (n, 2); zero inside it."""
        a, along = self.edges[:, :2], self.edges[:, 2:4] - self.edges[:, :2]
        offset = points[:, None] - a
        share = ((offset * along).sum(2) / ((along**2).sum(1) + 1e-18)).clip(0, 1)
        apart = np.linalg.norm(offset - share[..., None] * along, axis=2) - self.edges[:, 4]
        y = points[:, 1:]
        straddles = (self.edges[:, 1] > y) != (self.edges[:, 3] > y)
        left = (along[:, 0] * offset[..., 1] - along[:, 1] * offset[..., 0]) * along[:, 1] > 0
        enclosed = (straddles & left).sum(1) % 2 == 1
        # A map's edges enclose its free floor.
        inside = (enclosed != (self.raster is not None)) & self.closed
        return np.where(inside, 0.0, apart.min(1).clip(0))


@dataclass(frozen=True)
class Scenery:
    """The bodies of a world, and what its file holds that the simulator does not model."""

    bodies: tuple[Body, ...] = ()
    notes: tuple[str, ...] = ()


def circle_edges(x: float, y: float, radius: float) -> Array:
    """Return the one edge of a circle."""
    return np.array([[x, y, x, y, radius]], float)


def path_edges(points: Array) -> Array:
    """Return the edges that join `points` (n, 2) in order."""
    return np.column_stack([points[:-1], points[1:], np.zeros(len(points) - 1)])


def place(points: Array, x: float, y: float, yaw: float) -> Array:
    """Return `points` (n, 2), turned by `yaw` and then moved by (x, y)."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    placed: Array = points @ np.array([[cos, sin], [-sin, cos]]) + (x, y)
    return placed


def scan_points(scan: Any, lidar_offset: float, x: float, y: float, yaw: float) -> Array:
    """Return the points (n, 2) of a `LaserScan` that a robot at (x, y, yaw) took."""
    ranges = np.asarray(scan.ranges)
    kept = np.flatnonzero((ranges > 0.1) & (ranges < 3.5))
    angles = scan.angle_min + kept * scan.angle_increment
    along, across = ranges[kept] * np.cos(angles) + lidar_offset, ranges[kept] * np.sin(angles)
    return place(np.column_stack([along, across]), x, y, yaw)


def box_edges(x: float, y: float, length: float, width: float, yaw: float) -> Array:
    """Return the four edges of a box."""
    corners = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1], [1, 1]]) * (length / 2, width / 2)
    return path_edges(place(corners, x, y, yaw))


def obstacle_body(name: str, obstacle: Obstacle) -> Body:
    """Return the body of an inline or generated obstacle."""
    shape = obstacle.circle or obstacle.box
    assert shape is not None
    to = obstacle.to or shape[:2]
    return Body(
        name,
        circle_edges(*shape) if len(shape) == 3 else box_edges(*shape),
        appears_within=obstacle.appears_within or 0.0,
        travel=(to[0] - shape[0], to[1] - shape[1]),
        speed=obstacle.speed or 0.0,
    )
