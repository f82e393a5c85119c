"""`covey check --live`: listens to each robot for a moment, and finds what is wrong."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy
from sensor_msgs.msg import BatteryState, LaserScan

from covey.control.signals import Reason
from covey.onboard.advice import explain
from covey.onboard.interlock import BATTERY_STOP, BATTERY_WARNING
from covey.ros.health import foreign_publishers
from covey.ros.operator import Operator
from covey.ros.senses import POSE_KINDS
from covey.ros.topics import RECENT
from covey.ros.wheels import KINDS, wanted_kind
from covey.scenario.fleet import Scenario

# Each stream's type, and the least rate at which a robot drives without stopping.
_STREAMS = {"scan": ("sensor_msgs/msg/LaserScan", 3.0), "odom": ("nav_msgs/msg/Odometry", 8.0)}
_DISCOVERY, _LISTENING = 6.0, 2.0


class Finding(NamedTuple):
    """One line of the check. A warning does not keep the fleet from driving."""

    level: str  # ok, warning or error
    robot: str
    text: str


def survey(node: Operator, scenario: Scenario) -> list[Finding]:
    """Return every robot's faults, each with its remedy."""
    kinds = {"scan": LaserScan, "odom": Odometry, "battery_state": BatteryState}
    with suppress(ImportError):
        from turtlebot3_msgs.msg import SensorState

        kinds["sensor_state"] = SensorState
    arrivals: dict[tuple[str, str], list[tuple[float, Any]]] = defaultdict(list)

    def note(key: tuple[str, str], message: Any) -> None:
        arrivals[key].append((time.time(), message))

    for name in scenario.names:
        for topic, kind in kinds.items():
            node.create_subscription(kind, f"/{name}/{topic}", partial(note, (name, topic)), RECENT)
    expected = [(name, topic) for name in scenario.names for topic in _STREAMS]
    names = set(scenario.names)
    node.wait(
        _DISCOVERY, lambda: all(arrivals[key] for key in expected) and names <= {*node.reports}
    )
    node.wait(_LISTENING)
    findings = []
    for name in scenario.names:
        heard = {topic: arrivals[name, topic] for topic in kinds}
        faults = [
            *(
                fault
                for topic in _STREAMS
                for fault in _stream(node, f"/{name}/{topic}", heard[topic])
            ),
            *_wheels(node, name),
            *_power(heard),
            *_pose_source(node, scenario.pose_topic(name)),
            *_controller(node.reports.get(name), scenario),
        ]
        # The controller reports some of the same faults, in the same words up to their details.
        unique = {text.split(" (")[0]: (level, text) for level, text in reversed(faults)}
        fine = [("ok", f"cmd_vel takes {KINDS.get(wanted_kind(node, f'/{name}/cmd_vel'))}")]
        findings += [Finding(level, name, text) for level, text in [*unique.values()][::-1] or fine]
    return findings


def objections(node: Operator, scenario: Scenario) -> list[str]:
    """Return a line for each reason that the controllers give not to start."""
    lines = []
    for name in scenario.names:
        report = node.reports.get(name)
        lines += [f"{name}: {text}" for _, text in _controller(report, scenario)]
    return lines


_Faults = Iterator[tuple[str, str]]


def _stream(node: Operator, topic: str, heard: list[tuple[float, Any]]) -> _Faults:
    kind, least = _STREAMS[topic.rpartition("/")[2]]
    publishers = node.get_publishers_info_by_topic(topic)
    types = {info.topic_type for info in publishers}
    if not publishers:
        yield "error", f"{topic} is missing: start the bringup with this namespace and domain"
    elif kind not in types:
        yield "error", f"{topic} has type {types.pop()}: publish it as {kind}"
    elif len(publishers) > 1:
        yield "error", explain(Reason.NAME_TAKEN, f"{len(publishers)} publishers of {topic}")
    elif len(heard) < 2:
        yield "error", f"{topic} is advertised but silent: check the sensor and the Wi-Fi"
    else:
        (first, _), (last, message) = heard[0], heard[-1]
        rate = (len(heard) - 1) / max(last - first, 1e-3)
        if rate < least:
            yield "warning", f"{topic} rate is {rate:.1f} Hz, under {least:g}: check the Pi's load"
        if len(getattr(message, "ranges", "-")) == 0:
            yield "error", f"{topic} has no beams: check the lidar and its driver"
        offset = message.header.stamp.sec + message.header.stamp.nanosec * 1e-9 - last
        if abs(offset) > 1:
            yield "warning", f"clock offset ({offset:+.0f} s): covey copes; set it with chrony"


def _wheels(node: Operator, name: str) -> _Faults:
    topic = f"/{name}/cmd_vel"
    wanted = KINDS.get(wanted_kind(node, topic))
    if not wanted:
        yield "error", explain(Reason.NO_BASE)
    for info in node.get_subscriptions_info_by_topic(topic):
        if info.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL:
            yield "error", f"{topic} QoS: {info.node_name} wants transient local; make it volatile"
    for info in node.get_publishers_info_by_topic(topic):
        if wanted and info.node_name == "watchdog" and info.topic_type != wanted:
            yield "error", f"{topic} type: the base wants {wanted}; leave cmd_vel at auto"
    if rivals := foreign_publishers(node, name):
        yield "error", explain(Reason.SECOND_PUBLISHER, ", ".join(rivals))


def _power(heard: dict[str, list[tuple[float, Any]]]) -> _Faults:
    for _, battery in heard["battery_state"][-1:]:
        if 0 < battery.voltage < BATTERY_WARNING:
            level = "error" if battery.voltage < BATTERY_STOP else "warning"
            yield level, explain(Reason.LOW_BATTERY, f"{battery.voltage:.1f} V")
    for _, sensors in heard.get("sensor_state", [])[-1:]:
        if not sensors.torque:
            yield "error", explain(Reason.NO_TORQUE, "sensor_state")


def _pose_source(node: Operator, topic: str) -> _Faults:
    if topic and not any(
        i.topic_type in POSE_KINDS for i in node.get_publishers_info_by_topic(topic)
    ):
        yield "error", f"{topic} is missing: publish a PoseStamped there, or drop pose_topic"


def _controller(report: dict[str, str] | None, scenario: Scenario) -> _Faults:
    if report is None:
        yield "warning", "no controller yet: run covey up or robot.launch.py on it"
        return
    if report["scenario"] != str(scenario.fingerprint):
        yield "error", explain(Reason.OTHER_SCENARIO, f"not {scenario.path.name}")
    for fault in report["faults"].splitlines():
        yield "error", fault
