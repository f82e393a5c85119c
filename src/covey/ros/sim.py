"""The built-in simulator as a node. It speaks as stock TurtleBot3s do, and referees the mission."""

import array
import math
import os
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Float64MultiArray

from covey.control.signals import MESSAGE, TRACE
from covey.deploy.nodes import confinement
from covey.errors import InputError
from covey.jit import records
from covey.onboard.frame import compose, invert
from covey.output import claim_folder
from covey.ros.inbox import Inbox
from covey.ros.judging import save_run, tell_progress
from covey.ros.messages import pack, set_pose, unpack
from covey.ros.process import CoveyNode, refuse_company, serve
from covey.ros.topics import LATEST
from covey.scenario.fleet import load_scenario
from covey.sim.stage import Stage

# Wall seconds: for every controller and watchdog to start, and for one to answer a step.
_START_PATIENCE = 180.0
_STEP_PATIENCE = 1.0
# Simulated seconds.
_POWER_CUT = 0.3


class Sim(CoveyNode):
    """Owns `/clock`, and holds each step until the controllers answer, however busy the CPU."""

    def __init__(self) -> None:
        super().__init__("sim")
        self._scenario = scenario = load_scenario(self.setting("scenario", "demo"))
        self._stage = Stage(scenario, self.setting("seed", 0))
        self._stack, self._speed = self.setting("stack", "safe"), self.setting("speed", 1.0)
        out = self.setting("out", "")
        self._out = claim_folder(
            Path(out) if out else None, scenario.path.stem, also=scenario.outputs
        )
        count, sensor = len(scenario.names), qos_profile_sensor_data
        self._commands, self._traces = np.zeros((1, count, 2)), records(count, TRACE)
        self._messages = records(count, MESSAGE)
        self._commanded, self._alive = np.zeros(count, bool), np.ones(count, bool)
        self._heard, self._quiet, self._began = np.zeros(count, bool), np.zeros(count), 0.0
        self._scans, self._steps, self._due = np.zeros(count, int), 0, 0.0
        self._deadline, self._joined = time.monotonic() + _START_PATIENCE, False

        inbox = self._inbox = Inbox(self)
        relayed = scenario.file.faults.touch_radio
        self._clock_out = self.create_publisher(Clock, "/clock", 1)
        self._odometry_out, self._scan_out, self._radio_out = [], [], {}
        for k, name in enumerate(scenario.names):
            self._odometry_out.append(self.create_publisher(Odometry, f"/{name}/odom", 10))
            self._scan_out.append(self.create_publisher(LaserScan, f"/{name}/scan", sensor))
            inbox.subscribe(Twist, f"/{name}/cmd_vel", partial(self._on_command, k), 1)
            inbox.subscribe(Float64MultiArray, f"/{name}/trace", partial(self._on_trace, k), LATEST)
            if relayed:
                hear = partial(self._on_state, k)
                inbox.subscribe(Float64MultiArray, f"/{name}/state", hear, sensor)
        for i, j in np.argwhere(scenario.hears & relayed):
            topic = f"/{scenario.names[i]}/heard/{scenario.names[j]}/state"
            self._radio_out[i, j] = self.create_publisher(Float64MultiArray, topic, sensor)

    def _on_command(self, k: int, message: Any) -> None:
        self._commands[0, k], self._commanded[k] = (message.linear.x, message.angular.z), True

    def _on_trace(self, k: int, message: Any) -> None:
        self._alive[k] |= unpack(message, self._traces[k : k + 1])

    def _on_state(self, k: int, message: Any) -> None:
        if unpack(message, self._messages[k : k + 1]):
            self._stage.radio.send(self._stage.time, self._messages, k)
            self._relay()

    def work(self) -> None:
        """Wait for the fleet to join, then run one step."""
        if not self._joined:
            time.sleep(0.1)
            self._joined, self._began = self._fleet_is_there(), time.monotonic()
            return
        stage, dt = self._stage, self._stage.simulator.dt
        # A ROS clock that reads zero has not been set, so time starts one step in.
        stamp = Time(nanoseconds=(self._steps + 1) * math.ceil(dt * 1e9)).to_msg()
        self._publish_sensors(stamp)
        self._commanded[:] = False
        self._clock_out.publish(Clock(clock=stamp))
        self._await_answers(stamp.sec + stamp.nanosec * 1e-9 - dt / 2)
        self._relay()
        stage.dead = ~self._alive
        stage.watch(self._traces)
        if stage.referee.outcome:
            self.finished.set()
            return
        # A robot whose controller and watchdog have both gone quiet has lost its power.
        self._quiet = (self._quiet + dt) * ~self._commanded
        stage.step(self._commands[0] * (self._alive | (self._quiet < _POWER_CUT))[:, None])
        self._steps += 1
        tell_progress(self._steps, dt)

    def _fleet_is_there(self) -> bool:
        refuse_company(self, self._scenario.names)
        missing = [
            name
            for name, scan in zip(self._scenario.names, self._scan_out, strict=True)
            if not (scan.get_subscription_count() and self.count_publishers(f"/{name}/cmd_vel"))
        ]
        if missing and time.monotonic() > self._deadline:
            raise InputError(f"no controller and watchdog appeared for {', '.join(missing)}")
        return not missing

    def _await_answers(self, after: float) -> None:
        began = time.monotonic()
        period = self._stage.simulator.dt / self._speed
        # A step that ran a little late is made up for.
        self._due = max(self._due + period, began - 4 * period)
        while True:
            time.sleep(max(self._due - time.monotonic(), 0.001) if not self._radio_out else 0.001)
            self._inbox.deliver()
            now = time.monotonic()
            answered = (self._traces["time"] > after) & self._commanded
            self._heard |= answered
            late = now > began + _STEP_PATIENCE
            if late:
                # One that has never answered may have missed this step, and is asked again.
                self._alive &= answered | (~self._heard & (now < self._deadline))
            if now >= self._due and (late or answered[self._alive].all()):
                return

    def _publish_sensors(self, stamp: Any) -> None:
        lidar = self._scenario.file.lidar
        for k, robot in enumerate(self._scenario.file.robots):
            base, odometry = self._stage.bases[k], Odometry()
            odometry.header.stamp, odometry.header.frame_id = stamp, f"{robot.name}/odom"
            odometry.child_frame_id = f"{robot.name}/base_footprint"
            pose = compose(invert(robot.start), tuple(base["believed"]))
            set_pose(odometry.pose.pose, *pose)
            odometry.twist.twist.linear.x = float(base["v"])
            odometry.twist.twist.angular.z = float(base["w"])
            self._odometry_out[k].publish(odometry)
            if base["scans"] == self._scans[k]:
                continue
            self._scans[k], step = base["scans"], math.tau / lidar.beams
            scan = LaserScan(angle_max=math.tau - step, angle_increment=step)
            scan.header.stamp, scan.header.frame_id = stamp, f"{robot.name}/base_scan"
            scan.range_min, scan.range_max = lidar.range_min, lidar.range_max
            scan.scan_time = 1 / lidar.rate
            scan.ranges = array.array("f", self._stage.simulator.ranges[0, k].tobytes())
            self._scan_out[k].publish(scan)

    def _relay(self) -> None:
        radio = self._stage.radio
        before = radio.arrived.copy()
        radio.deliver(self._stage.time)
        for i, j in np.argwhere(radio.arrived != before):
            self._radio_out[i, j].publish(pack(radio.heard[i, j : j + 1]))

    def close(self) -> None:
        """Write the run's folder, also for a mission that was cut short."""
        if self._steps or self._stage.referee.outcome:
            save_run(self._stage, self._out, self._began, stack=self._stack, backend="ros")


def main() -> None:
    """Run the node, out of reach of any real robot."""
    os.environ.update(confinement())
    serve(Sim)


if __name__ == "__main__":
    main()
