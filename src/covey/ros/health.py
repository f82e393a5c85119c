"""Watches a robot's base, its watchdog and the graph, and tells the interlock of faults."""

import math
from contextlib import suppress
from typing import Any

from geometry_msgs.msg import Twist
from sensor_msgs.msg import BatteryState
from std_msgs.msg import String

from covey.control.signals import Reason
from covey.onboard.interlock import Interlock
from covey.ros.inbox import Inbox
from covey.ros.process import CoveyNode
from covey.ros.topics import LATEST, RECENT
from covey.ros.wheels import Wheels

_WATCHDOG_TIMEOUT = 0.25
_LOW_BATTERY_SOUND, _ERROR_SOUND = 2, 3


def foreign_publishers(node: Any, name: str) -> list[str]:
    """Return the nodes that publish a robot's `cmd_vel`, other than its own."""
    found = (
        f"{info.node_namespace.rstrip('/')}/{info.node_name}"
        for info in node.get_publishers_info_by_topic(f"/{name}/cmd_vel")
        # Discovery can list an endpoint a moment before its node's name.
        if info.node_name != "_NODE_NAME_UNKNOWN_"
    )
    return sorted(set(found) - {f"/{name}/watchdog", f"/{name}/controller"})


class Health:
    """The faults that come from outside the tick."""

    def __init__(self, node: CoveyNode, inbox: Inbox, interlock: Interlock, name: str) -> None:
        self._node, self._interlock, self._name = node, interlock, name
        self._beats: dict[str, list[float]] = {}  # each watchdog's first and last
        self._last_beat, self._kind = -math.inf, "auto"
        self._spare: Wheels | None = None
        self._sound: Any = None
        self._sounded: set[Reason] = set()
        inbox.subscribe(String, "watchdog", self._on_beat, RECENT)
        inbox.subscribe(BatteryState, "battery_state", self._on_battery, LATEST)
        with suppress(ImportError):
            from turtlebot3_msgs.msg import SensorState
            from turtlebot3_msgs.srv import Sound

            inbox.subscribe(SensorState, "sensor_state", self._on_sensors, LATEST)
            self._sound = node.create_client(Sound, "sound")

    def _on_beat(self, beat: Any) -> None:
        with suppress(ValueError):
            identity, self._kind, heard = beat.data.split()
            self._last_beat = self._node.now()
            self._beats.setdefault(identity, [self._last_beat, 0.0])[1] = self._last_beat
            self._interlock.report(Reason.NO_BASE, "" if heard == "1" else f"type {self._kind}")

    def _on_battery(self, battery: Any) -> None:
        self._interlock.measure_battery(battery.voltage)

    def _on_sensors(self, sensors: Any) -> None:
        self._interlock.report(Reason.NO_TORQUE, "" if sensors.torque else "sensor_state")

    def check_watchdog(self, now: float) -> None:
        """Hold the robot without a watchdog. If one has died, stop the wheels in its place."""
        lost = now - self._last_beat > _WATCHDOG_TIMEOUT
        self._interlock.report(Reason.NO_WATCHDOG, "silent" if lost else "")
        if lost and self._last_beat > -math.inf:
            self._spare = self._spare or Wheels(self._node, self._kind)
            self._spare.send(Twist())
        elif self._spare:
            self._spare.release()
            self._spare = None

    def check_graph(self, now: float) -> None:
        """Look for namesakes and rival publishers, and sound a warning of any new fault."""
        node, interlock = self._node, self._interlock
        # A killed node lingers in the graph, so watchdogs are counted by overlapping beats.
        self._beats = {key: span for key, span in self._beats.items() if now - span[1] < 1}
        spans = self._beats.values()
        twice = bool(spans) and max(first for first, _ in spans) + 0.15 < min(
            last for _, last in spans
        )
        namesake = "two watchdogs" if twice and len(spans) > 1 else ""
        if not interlock.launched and node.count_publishers(f"/{self._name}/odom") > 1:
            namesake = "two publishers of odom"
        interlock.report(Reason.NAME_TAKEN, namesake)
        interlock.report(Reason.SECOND_PUBLISHER, ", ".join(foreign_publishers(node, self._name)))
        if self._sound and self._sound.service_is_ready():
            audible = set(interlock.faults) - {Reason.NO_WATCHDOG, Reason.NO_BASE}
            for reason in audible - self._sounded:
                value = _LOW_BATTERY_SOUND if reason == Reason.LOW_BATTERY else _ERROR_SOUND
                self._sound.call_async(self._sound.srv_type.Request(value=value))
            self._sounded = audible

    def close(self) -> None:
        """Leave the wheels at zero, if the watchdog cannot."""
        if self._spare:
            self._spare.halt()
