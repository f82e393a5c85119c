"""Starts and judges a mission in Gazebo from its ground truth, and works its obstacles."""

import math
import os
import time
from collections import deque
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from std_msgs.msg import Bool, Float64, Float64MultiArray, String

from covey.control.signals import TRACE, Reason
from covey.deploy.nodes import confinement
from covey.errors import InputError
from covey.gazebo.obstacles import LIFT, joints_of
from covey.gazebo.world import changing_obstacles
from covey.jit import records
from covey.output import claim_folder
from covey.ros.inbox import Inbox
from covey.ros.judging import save_run, tell_progress
from covey.ros.messages import planar_pose, unpack
from covey.ros.process import CoveyNode, refuse_company, serve
from covey.ros.topics import LATEST, ORDERS
from covey.scenario.fleet import load_scenario
from covey.sim.referee import UNSEEN
from covey.sim.stage import Stage

# Wall seconds: for everything to start, and for a stall.
_START_PATIENCE, _STALL = 120.0, 5.0
# Physics holds bodies apart, so this near is touching.
_TOUCHING = 0.001
# A controller that has been silent for this many simulated seconds has died.
_DEAD = 2.0


class Referee(CoveyNode):
    """Follows Gazebo's poses in a copy of the built-in simulator, which measures clearance."""

    def __init__(self) -> None:
        super().__init__("referee")
        scenario = self._scenario = load_scenario(self.setting("scenario", "demo"))
        self._stage = Stage(scenario, self.setting("seed", 0))
        self._stack, self._pausable = self.setting("stack", "safe"), self.setting("gui", False)
        out, count = self.setting("out", ""), len(scenario.names)
        self._out = claim_folder(
            Path(out) if out else None, scenario.path.stem, also=scenario.outputs
        )
        self._truth: list[deque[tuple[float, ...]]] = [deque(maxlen=400) for _ in range(count)]
        self._traces, self._touched = records(count, TRACE), np.zeros(count, bool)
        self._traces["reason"] = Reason.NO_POSE
        self._origin, self._steps, self._began = math.inf, 0, 0.0
        self._launched = self._last_pose = time.monotonic()
        self._orders, self._inbox = self.create_publisher(String, ORDERS, 10), Inbox(self)
        for k, name in enumerate(scenario.names):
            self._inbox.subscribe(Odometry, f"/{name}/truth", partial(self._on_truth, k), 100)
            self._inbox.subscribe(Bool, f"/{name}/touched", partial(self._on_touch, k), 1)
            self._inbox.subscribe(
                Float64MultiArray, f"/{name}/trace", partial(self._on_trace, k), LATEST
            )
        classic = self.setting("classic", False)
        self._joints = [
            self._joint_setter(name, joints_of(body), classic)
            for name, body in changing_obstacles(self._stage.simulator.listed[0]).items()
        ]

    def _joint_setter(self, name: str, joints: list[str], classic: bool) -> Any:
        if not classic:
            outlets = {
                joint: self.create_publisher(Float64, f"/{name}/{joint}", 1) for joint in joints
            }
            return lambda values: [outlets[j].publish(Float64(data=values[j])) for j in joints]
        from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

        outlet = self.create_publisher(JointTrajectory, f"/{name}/set_joint_trajectory", 1)

        def send(values: dict[str, float]) -> None:
            point = JointTrajectoryPoint(positions=[values[joint] for joint in joints])
            message = JointTrajectory(joint_names=joints, points=[point])
            message.header.frame_id = "world"
            outlet.publish(message)

        return send

    def _on_truth(self, k: int, message: Any) -> None:
        stamp, twist = message.header.stamp, message.twist.twist
        pose = planar_pose(message.pose.pose)
        self._truth[k].append(
            (stamp.sec + stamp.nanosec * 1e-9, *pose, twist.linear.x, twist.angular.z)
        )
        self._last_pose = time.monotonic()

    def _on_touch(self, k: int, message: Any) -> None:
        self._touched[k] |= message.data

    def _on_trace(self, k: int, message: Any) -> None:
        unpack(message, self._traces[k : k + 1])

    def work(self) -> None:
        """Judge every control period for which all poses have come."""
        time.sleep(0.005)
        self._inbox.deliver()
        reasons, dt = self._traces["reason"], self._stage.simulator.dt
        if self._origin == math.inf:
            self._await_fleet()
        elif self._steps < 10 / dt and (reasons == Reason.NOT_STARTED).any():
            self._orders.publish(String(data="start"))
        if any(self._truth) and time.monotonic() - self._last_pose > _STALL and self._began:
            if not self._pausable:
                raise InputError(
                    f"Gazebo's clock has stood for {_STALL:.0f} s: it is paused or dead"
                )
            self.get_logger().warning("Gazebo is paused, or has died", throttle_duration_sec=30)
        while not self._stage.referee.outcome and self._origin < math.inf:
            now = self._origin + self._steps * dt
            if any(poses[-1][0] < now for poses in self._truth):
                return
            self._judge(now)
        if self._stage.referee.outcome:
            self.finished.set()

    def _await_fleet(self) -> None:
        names, ready = self._scenario.names, self._traces["reason"] == Reason.NOT_STARTED
        refuse_company(self, names)
        if ready.all() and all(self._truth):
            self._origin, self._began = max(poses[-1][0] for poses in self._truth), time.monotonic()
        elif time.monotonic() - self._launched > _START_PATIENCE:
            late = [
                f"{n} ({Reason(r).name.lower()})"
                for n, r in zip(names, self._traces["reason"], strict=True)
            ]
            raise InputError(f"the fleet never got ready: {', '.join(late)}; see Gazebo's output")

    def _judge(self, now: float) -> None:
        simulator, bases = self._stage.simulator, self._stage.bases
        poses = np.array([min(truth, key=lambda pose: abs(pose[0] - now)) for truth in self._truth])
        for truth in self._truth:
            while len(truth) > 2 and truth[1][0] < now:
                truth.popleft()
        bases["x"], bases["y"], bases["yaw"] = poses[:, 1:4].T
        bases["v"] = bases["w"] = bases["drift_x"] = bases["drift_y"] = 0
        simulator.step(np.zeros((1, len(bases), 2)), int(self._steps > 0))
        bases["v"], bases["w"] = poses[:, 4:].T
        bases["nearest"][self._touched & (bases["clearance"] > 0.03)] = UNSEEN
        bases["clearance"][self._touched | (bases["clearance"] < _TOUCHING)] = 0
        self._stage.dead = self._traces["time"] < now - _DEAD
        self._stage.watch(self._traces)
        for setter, body in zip(self._joints, simulator.bodies[0], strict=False):
            setter(
                {
                    "slide": math.hypot(body["shift_x"], body["shift_y"]),
                    "drop": LIFT * float(body["present"]),
                }
            )
        self._steps += 1
        tell_progress(self._steps, simulator.dt)

    def close(self) -> None:
        """Write the run's folder, also for a mission that was cut short."""
        if self._steps:
            save_run(self._stage, self._out, self._began, stack=self._stack, backend="gazebo")


def main() -> None:
    """Run the node, out of reach of any real robot."""
    os.environ.update(confinement())
    serve(Referee)


if __name__ == "__main__":
    main()
