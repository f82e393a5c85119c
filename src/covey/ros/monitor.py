"""Turns the controllers' traces into markers and plain numbers. The fleet does not need it."""

import math
from collections import deque
from functools import partial
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Float32, Float64MultiArray
from visualization_msgs.msg import MarkerArray

from covey.control.signals import TRACE, Reason
from covey.jit import records
from covey.report.atlas import Atlas
from covey.ros.inbox import Inbox
from covey.ros.markers import occupancy_grid, robot_markers
from covey.ros.messages import unpack
from covey.ros.process import CoveyNode, serve
from covey.ros.topics import DIAGNOSTICS, LATCHED, LATEST, PREFIX, RECENT
from covey.scenario.fleet import load_scenario
from covey.scenario.scenery import scan_points

_NUMBERS = ("formation_bound", "disturbance", "clearance")
_SILENCE = 2.0


class Monitor(CoveyNode):
    """Runs on the operator's machine. With `scans` off it asks the Wi-Fi for traces alone."""

    def __init__(self) -> None:
        super().__init__("monitor")
        scenario = self._scenario = load_scenario(self.setting("scenario", ""))
        count, theta = len(scenario.names), scenario.file.formation.gains.theta
        self._bounds = np.zeros(count)
        if scenario.follows_a_leader:
            self._bounds[1:] = scenario.design.error_bounds(theta)
        self._traces, self._heard = records(count, TRACE), np.full(count, -math.inf)
        self._trails: list[deque[tuple[float, float]]] = [deque(maxlen=600) for _ in range(count)]
        self._points = [np.zeros((0, 2))] * count
        self._inbox, self._rounds, scans = Inbox(self), 0, self.setting("scans", True)
        self._markers = self.create_publisher(MarkerArray, "/covey/markers", 1)
        self._diagnostics = self.create_publisher(DiagnosticArray, DIAGNOSTICS, 10)
        self._atlas = Atlas(scenario.chart_corner) if scenario.file.mission.explore else None
        self._map = self.create_publisher(OccupancyGrid, "/covey/map", LATCHED)
        self._numbers = []
        for k, name in enumerate(scenario.names):
            self._numbers.append(
                [self.create_publisher(Float32, f"/{name}/{n}", 10) for n in _NUMBERS]
            )
            self._inbox.subscribe(
                Float64MultiArray,
                f"/{name}/trace",
                partial(self._on_trace, k),
                RECENT if self._atlas else LATEST,
            )
            if scans:
                self._inbox.subscribe(LaserScan, f"/{name}/scan", partial(self._on_scan, k), LATEST)
        self.every(0.1, self._on_timer)

    def _on_trace(self, k: int, message: Any) -> None:
        if not unpack(message, self._traces[k : k + 1]):
            return
        if self._atlas:
            self._atlas.add(self._traces["message"]["tile"][k : k + 1], 0.0)
        trace, trail, self._heard[k] = self._traces[k], self._trails[k], self.now()
        here = float(trace["message"]["x"]), float(trace["message"]["y"])
        if trace["reason"] != Reason.NO_POSE and (not trail or math.dist(trail[-1], here) > 0.1):
            trail.append(here)
        values = self._bounds[k], math.hypot(*trace["disturbance"]), trace["clearance"]
        for publisher, value in zip(self._numbers[k], values, strict=True):
            publisher.publish(Float32(data=float(value)))

    def _on_scan(self, k: int, scan: Any) -> None:
        pose, offset = self._traces["message"][k], self._scenario.robot["lidar_offset"]
        self._points[k] = scan_points(scan, offset, pose["x"], pose["y"], pose["yaw"])[::2]

    def _on_timer(self) -> None:
        self._inbox.deliver()
        self._rounds += 1
        scenario, live = self._scenario, self.now() - self._heard < _SILENCE
        if self._rounds % 2 == 0 and self._markers.get_subscription_count():
            places = np.column_stack([self._traces["message"][axis] for axis in "xy"])
            markers = []
            for k in np.flatnonzero(live).tolist():
                links = places[:k][(scenario.linked[k] & live)[:k]]
                drawn = self._trails[k], links, self._points[k]
                markers += robot_markers(
                    k, scenario.names[k], scenario.robot, self._traces[k], *drawn
                )
            self._markers.publish(MarkerArray(markers=markers))
        if self._atlas and self._rounds % 10 == 0:
            self._map.publish(occupancy_grid(*self._atlas.occupancy(), self.get_clock().now()))
        if self._rounds % 10 == 0 and self._rounds > 30 and not live.all():
            silent = {"level": DiagnosticStatus.STALE, "message": "no word from its controller"}
            names = [scenario.names[k] for k in np.flatnonzero(~live)]
            statuses = [DiagnosticStatus(name=PREFIX + n, hardware_id=n, **silent) for n in names]
            self._diagnostics.publish(DiagnosticArray(status=statuses))


def main() -> None:
    """Run the node."""
    serve(Monitor)


if __name__ == "__main__":
    main()
