"""A robot's odometry, outside poses and scans, as the tick wants them."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy
from sensor_msgs.msg import LaserScan

from covey.onboard.frame import OdometryFrame
from covey.onboard.pilot import Pilot
from covey.ros.inbox import Inbox
from covey.ros.messages import planar_pose
from covey.ros.process import CoveyNode
from covey.ros.topics import LATCHED, LATEST, RECENT
from covey.scenario.fleet import Scenario

POSE_KINDS = {
    "geometry_msgs/msg/PoseStamped": PoseStamped,
    "geometry_msgs/msg/PoseWithCovarianceStamped": PoseWithCovarianceStamped,
    "nav_msgs/msg/Odometry": Odometry,
}


def _seconds(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec * 1e-9)


class Senses:
    """Judges freshness by arrival, never by stamps, because a Pi's clock can be far off."""

    def __init__(
        self,
        node: CoveyNode,
        inbox: Inbox,
        scenario: Scenario,
        pilot: Pilot,
        record: Callable[[str, Any], None],
    ) -> None:
        self._node, self._inbox, self._pilot, self._record = node, inbox, pilot, record
        limits = float(scenario.robot["max_speed"]), float(scenario.robot["max_turn"])
        self.frame = OdometryFrame(scenario.file.robots[pilot.index].start, *limits)
        self._pose_topic = (
            "" if node.simulated else scenario.pose_topic(scenario.names[pilot.index])
        )
        self._awaits_topic = bool(self._pose_topic)
        self._pose_time = self._scan_time = -math.inf
        self._history: deque[tuple[float, ...]] = deque(maxlen=40)
        inbox.subscribe(Odometry, "odom", self._on_odometry, RECENT)
        inbox.subscribe(LaserScan, "scan", self._on_scan, LATEST)

    @property
    def complete(self) -> bool:
        """Whether a pose and a scan have ever arrived."""
        return self._scan_time > -math.inf and (self.frame.fixes > 0 or not self._pose_topic)

    def find_pose_topic(self) -> None:
        """Subscribe to the scenario's pose topic, once the graph tells its type."""
        if not self._awaits_topic:
            return
        for info in self._node.get_publishers_info_by_topic(self._pose_topic):
            if self._awaits_topic and info.topic_type in POSE_KINDS:
                # AMCL publishes only when the robot moves, and latches its last pose.
                latched = info.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
                kind, qos = POSE_KINDS[info.topic_type], LATCHED if latched else LATEST
                self._inbox.subscribe(kind, self._pose_topic, self._on_fix, qos)
                self._awaits_topic = False

    def _on_odometry(self, message: Any) -> None:
        frame, now = self.frame, self._node.now()
        resets = frame.resets
        self._record("odom", message)
        if frame.update(planar_pose(message.pose.pose), now):
            self._pose_time = now
            self._history.append((_seconds(message), *frame.pose))
        else:
            self._node.get_logger().warning("ignored a jump in odometry", throttle_duration_sec=5)
        if frame.resets != resets:
            self._node.get_logger().warning("odometry was reset; anchored it again")

    def _on_fix(self, message: Any) -> None:
        pose = planar_pose(getattr(message.pose, "pose", message.pose))
        self.frame.fix(pose, at_once=not self._pilot.state["may_move"][0])

    def _on_scan(self, message: Any) -> None:
        own, sweep = self._pilot.sensed.own, abs(message.angle_increment) * len(message.ranges)
        if not (0 < sweep < 13 and abs(message.angle_min) < 13) or self.frame.reading is None:
            return
        self._record("scan", message)
        self._pilot.set_scan(np.frombuffer(message.ranges, np.float32))
        own["angle_min"], own["angle_step"] = message.angle_min, message.angle_increment
        own["scan_pose"] = self._pose_of(message)
        own["scans"] += 1
        self._scan_time = self._node.now()

    def _pose_of(self, scan: Any) -> tuple[float, ...]:
        """Return where a scan was taken. Only a simulator's stamps can be trusted for that."""
        if not self._node.simulated:
            return self.frame.pose
        stamps, x, y, yaw = np.transpose(self._history)
        return tuple(np.interp(_seconds(scan), stamps, axis) for axis in (x, y, np.unwrap(yaw)))

    def fill(self, now: float, placed: bool) -> None:
        """Bring the pilot's view up to `now`. Until it is `placed`, the robot has no pose."""
        own = self._pilot.sensed.own[0]
        own["time"], own["pose"], own["scan_age"] = now, self.frame.pose, now - self._scan_time
        own["pose_age"] = now - self._pose_time if placed else math.inf
