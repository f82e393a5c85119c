"""One robot's controller: callbacks store the latest message, and a timer calls `tick`."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Float32, Float64MultiArray

from covey.control.frame import OdometryFrame
from covey.control.signals import nothing_sensed
from covey.control.state import initial_state
from covey.control.tick import tick
from covey.errors import InputError
from covey.ros.messages import pack, planar_pose, twist, unpack
from covey.ros.process import CoveyNode, serve
from covey.scenario.fleet import load_scenario
from covey.scenario.policy_file import load_policy


class Controller(CoveyNode):
    """Drives the robot whose name is the node's namespace, through its watchdog."""

    def __init__(self) -> None:
        super().__init__("controller")
        scenario = load_scenario(self.setting("scenario", ""))
        policy, name = self.setting("policy", ""), self.get_namespace().strip("/")
        if name not in scenario.names:
            raise InputError(f"{scenario.path}: robots: none is named {name!r}, the namespace")
        index, count = scenario.names.index(name), len(scenario.names)
        actor = load_policy(Path(policy) if policy else None)
        self._params = scenario.params(actor, self.setting("stack", "safe"))
        self._sensed = nothing_sensed(1, count, 1)
        # Compile now, so that no tick with a moving robot waits for it.
        tick(self._params, initial_state([index]), self._sensed)
        self._params.actor(initial_state([index])["observation"].copy())
        self._state = initial_state([index])
        self._frame = OdometryFrame(scenario.file.robots[index].start)
        self._pose_time = self._scan_time = -np.inf
        self._heard_times = np.full(count, -np.inf)
        self._ticks, self._send_every = 0, scenario.ticks_per_message

        self._request = self.create_publisher(Twist, "cmd_request", 1)
        self._radio = self.create_publisher(Float64MultiArray, "state", qos_profile_sensor_data)
        self._trace = self.create_publisher(Float64MultiArray, "trace", 10)
        self._error = self.create_publisher(Float32, "formation_error", 10)
        self.create_subscription(Odometry, "odom", self._on_odometry, qos_profile_sensor_data)
        self.create_subscription(LaserScan, "scan", self._on_scan, qos_profile_sensor_data)
        # The simulator relays messages, so that it can delay and lose them.
        prefix = "heard" if self.setting("relayed", False) else ""
        for other in np.flatnonzero(scenario.hears[index]).tolist():
            topic, hear = f"{prefix}/{scenario.names[other]}/state", partial(self._on_state, other)
            self.create_subscription(Float64MultiArray, topic, hear, qos_profile_sensor_data)
        self.create_timer(1 / scenario.file.control.rate, self._on_timer)

    def _on_odometry(self, message: Any) -> None:
        self._sensed.own["pose"] = self._frame.locate(planar_pose(message.pose.pose))
        self._pose_time = self.now()

    def _on_scan(self, message: Any) -> None:
        own = self._sensed.own
        if len(message.ranges) == 0 or self._pose_time == -np.inf:
            return
        self._sensed = self._sensed._replace(ranges=np.array([message.ranges], np.float32))
        own["beams"], own["scan_pose"] = len(message.ranges), own["pose"]
        own["angle_min"], own["angle_step"] = message.angle_min, message.angle_increment
        own["scans"] += 1
        self._scan_time = self.now()

    def _on_state(self, other: int, message: Any) -> None:
        if unpack(message, self._sensed.heard[:, other]):
            self._heard_times[other] = self.now()

    def _on_timer(self) -> None:
        now, own = self.now(), self._sensed.own
        own["time"], own["pose_age"] = now, now - self._pose_time
        own["scan_age"] = now - self._scan_time
        self._sensed.ages[0] = now - self._heard_times
        _, command, trace = tick(self._params, self._state, self._sensed)
        self._request.publish(twist(*command[0]))
        if self._ticks % self._send_every == 0:
            self._radio.publish(pack(trace["message"]))
        self._trace.publish(pack(trace))
        self._error.publish(Float32(data=float(trace["error"][0])))
        self._ticks += 1


def main() -> None:
    """Run the node."""
    serve(Controller)


if __name__ == "__main__":
    main()
