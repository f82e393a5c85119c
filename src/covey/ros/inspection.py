"""An inspection as rviz markers, at the pace of a clock."""

import time
from typing import Any

import numpy as np
from geometry_msgs.msg import Point
from visualization_msgs.msg import Marker, MarkerArray

from covey.inspection.site import RADIUS, STEP
from covey.inspection.survey import tiles
from covey.inspection.world import Worlds, camera, sight_range
from covey.jit import Array
from covey.ros.markers import blank_marker
from covey.ros.process import CoveyNode
from covey.ros.topics import LATCHED


def _with_points(group: str, number: int, kind: int, size: float, points: Array) -> Any:
    marker = blank_marker(group, number, kind, (size,) * 3)
    marker.points, marker.lifetime.sec = [Point(x=x, y=y, z=z) for x, y, z in points.tolist()], 0
    marker.action = Marker.ADD if len(points) else Marker.DELETE
    return marker


class Viewer(CoveyNode):
    """Call `show` at each step."""

    def __init__(self, speed: float) -> None:
        super().__init__("inspection")
        self._markers, self._speed = (
            self.create_publisher(MarkerArray, "/covey/markers", LATCHED),
            speed,
        )

    def show(self, worlds: Worlds) -> None:
        """Publish the first world's cells, robots and lines of sight, and wait a step."""
        corners, seen = tiles(worlds.sites[0].cells)[:, [0, 1, 2, 0, 2, 3]], worlds.seen[0] >= 0
        markers = [
            _with_points(group, number, Marker.TRIANGLE_LIST, 1.0, corners[cells].reshape(-1, 3))
            for number, (group, cells) in ((0, ("seen", seen)), (4, ("unseen", ~seen)))
        ]
        for k, robot in enumerate(worlds.robots[0]):
            ends = robot["place"] + [[0], [sight_range(robot)]] * np.array(
                camera(robot["yaw"], robot["pitch"])[0]
            )
            markers.append(_with_points("robots", k, Marker.SPHERE_LIST, 2 * RADIUS, ends[:1]))
            markers.append(_with_points("sights", k, Marker.LINE_LIST, 0.02, ends))
        self._markers.publish(MarkerArray(markers=markers))
        if not self.finished.is_set():
            time.sleep(STEP / self._speed)
