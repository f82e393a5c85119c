"""A scenario in Gazebo that advances only when asked, as training and comparisons need."""

import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from covey.gazebo.robot import POSE_RATE, Flavour
from covey.gazebo.server import Server
from covey.gazebo.world import write_world
from covey.jit import Array
from covey.scenario.fleet import Scenario


class LockStep:
    """After `reset` or `step`, `poses` is (robots, 3) and `ranges` (robots, beams).

    A range is inf where nothing came back. Obstacles that move or appear stay as they begin.
    """

    def __init__(self, scenario: Scenario, seed: int, folder: Path) -> None:
        world = write_world(scenario, seed, 20.0, Flavour(), folder / "world.sdf")
        self._scenario, self._server = scenario, Server(world, seed, paused=True)
        from gz.msgs.laserscan_pb2 import LaserScan
        from gz.msgs.odometry_pb2 import Odometry
        from gz.msgs.twist_pb2 import Twist

        count, node, self._twist = len(scenario.names), self._server.node, Twist
        self.poses, self.ranges = np.zeros((count, 3)), np.zeros((count, scenario.file.lidar.beams))
        self._stamps = np.full((count, 2), -np.inf)
        self._wheels = [node.advertise(f"/{name}/cmd_vel", Twist) for name in scenario.names]
        for k, name in enumerate(scenario.names):
            node.subscribe(Odometry, f"/{name}/truth", partial(self._on_truth, k))
            node.subscribe(LaserScan, f"/{name}/scan", partial(self._on_scan, k))

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return self._server.time

    def _on_truth(self, k: int, message: Any) -> None:
        at, turn, stamp = message.pose.position, message.pose.orientation, message.header.stamp
        self.poses[k] = at.x, at.y, np.angle(complex(turn.w, turn.z) ** 2)
        self._stamps[k, 0] = stamp.sec + stamp.nsec * 1e-9

    def _on_scan(self, k: int, message: Any) -> None:
        self.ranges[k] = message.ranges
        self._stamps[k, 1] = message.header.stamp.sec + message.header.stamp.nsec * 1e-9

    def reset(self, poses: Array | None = None) -> None:
        """Put the robots at rest at `poses`, by default their starts. This takes two seconds."""
        server, wheels = self._server, self._wheels
        server.wait_for(lambda: all(w.has_connections() for w in wheels), "the robots' drives")
        self._command(np.zeros((len(wheels), 2)))
        server.step(1.0)
        starts = self._scenario.starts if poses is None else poses
        for robot, pose in enumerate(starts):
            self.place(robot, *pose)
        self.step(np.zeros((len(wheels), 2)), 1.0)

    def place(self, robot: int, x: float, y: float, yaw: float) -> None:
        """Put one robot at a pose, from the next step on."""
        self._server.place(self._scenario.names[robot], x, y, yaw)

    def _command(self, commands: Array) -> None:
        for wheels, (v, w) in zip(self._wheels, commands, strict=True):
            message = self._twist()
            message.linear.x, message.angular.z = v, w
            wheels.publish(message)
        # Gazebo does not confirm a command, and the step travels by another socket.
        time.sleep(0.005)

    def step(self, commands: Array, seconds: float) -> None:
        """Hold `commands` (robots, 2) for `seconds`, and wait for the poses and scans then due."""
        self._command(commands)
        self._server.step(seconds)
        due = self.time - np.array([1 / POSE_RATE, 1 / self._scenario.file.lidar.rate])
        self._server.wait_for(lambda: (self._stamps > due + 1e-6).all(), "poses and scans")

    def close(self) -> None:
        """End the server."""
        self._server.close()
