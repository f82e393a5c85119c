"""An operator's goals, paths, teleoperation and shapes. All listen, as any may come to lead."""

import math
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Path
from std_msgs.msg import String

from covey.control.params import MAX_WAYPOINTS
from covey.control.shapes import DEFAULT_SPACING, SHAPES
from covey.onboard.pilot import Pilot
from covey.ros.inbox import Inbox
from covey.ros.process import CoveyNode
from covey.ros.topics import FRAME, LATEST
from covey.scenario.fleet import Scenario


class Steering:
    """Turns orders into the pilot's inputs. One that cannot be obeyed is logged, and ignored."""

    def __init__(self, node: CoveyNode, inbox: Inbox, scenario: Scenario, pilot: Pilot) -> None:
        self._node, self._scenario, self._pilot = node, scenario, pilot
        self._teleop_time = -math.inf
        inbox.subscribe(PoseStamped, "/goal_pose", lambda m: self._go(m.header, [m]), 1)
        inbox.subscribe(Path, "/covey/path", lambda m: self._go(m.header, m.poses), 1)
        inbox.subscribe(String, "/covey/formation", self._on_formation, 1)
        inbox.subscribe(Twist, "/covey/teleop", self._on_teleop, LATEST)
        inbox.subscribe(TwistStamped, "/covey/teleop_stamped", self._on_teleop, LATEST)

    @property
    def _leads(self) -> bool:
        return bool(self._pilot.state["place"][0] == 0)

    def _refuse(self, why: str) -> None:
        if self._leads:
            self._node.get_logger().warning(f"order ignored: {why}", throttle_duration_sec=1)

    def _go(self, header: Any, poses: list[Any]) -> None:
        points = np.array([(p.pose.position.x, p.pose.position.y) for p in poses]).reshape(-1, 2)
        if header.frame_id.lstrip("/") not in ("", FRAME):
            self._refuse(f"its frame is {header.frame_id!r}, not {FRAME!r}")
        elif not (0 < len(points) <= MAX_WAYPOINTS and (abs(points) < 1e7).all()):
            self._refuse(f"a path needs 1 to {MAX_WAYPOINTS} finite poses")
        else:
            self._pilot.set_course(points)

    def _on_formation(self, message: Any) -> None:
        shape, _, rest = message.data.strip().partition(" ")
        least = self._scenario.least_spacing
        try:
            code, spacing = SHAPES.index(shape), float(rest or DEFAULT_SPACING)
        except ValueError:
            code, spacing = 0, math.nan
        if self._scenario.file.formation.law != "iec":
            self._refuse("only the IEC law can change its shape")
        elif least <= spacing < 1000:
            self._pilot.sensed.own[["shape", "spacing"]][0] = code, spacing
        else:
            self._refuse(f"expected {', '.join(SHAPES)}, then a spacing of {least:.2f} m or more")

    def _on_teleop(self, message: Any) -> None:
        twist, own = getattr(message, "twist", message), self._pilot.sensed.own
        command = twist.linear.x, twist.angular.z
        if not self._leads:
            return
        if not self._pilot.params.safe:
            self._refuse("teleoperation needs the safe stack's filter")
        # An idle keyboard node sends zeros for ever, which must not take the leader off course.
        elif math.isfinite(sum(command)) and (any(command) or own["teleop"].any()):
            own["teleop"], self._teleop_time = command, self._node.now()

    def resume_manual(self) -> None:
        """Keep a leader that was under teleoperation before a restart off its old course."""
        self._teleop_time = self._node.now()

    def fill(self, now: float) -> None:
        """Bring the pilot's view up to `now`."""
        self._pilot.sensed.own["teleop_age"] = now - self._teleop_time if self._leads else math.inf
