"""One robot's controller: a timer reads what has arrived, and calls `tick`."""

import array
import math
import secrets
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist
from std_msgs.msg import Float32, Float64MultiArray, String

from covey.control.signals import Reason
from covey.errors import InputError
from covey.jit import Records
from covey.onboard.description import describe
from covey.onboard.interlock import Interlock
from covey.onboard.logbook import logbook_path
from covey.onboard.pilot import Pilot
from covey.ros.continuity import Continuity
from covey.ros.diagnostics import status_of
from covey.ros.health import Health
from covey.ros.inbox import Inbox
from covey.ros.messages import pack, twist, unpack
from covey.ros.practice import Practising
from covey.ros.process import CoveyNode, avoid_shared_memory, serve
from covey.ros.recorder import Recorder
from covey.ros.senses import Senses
from covey.ros.steering import Steering
from covey.ros.topics import DIAGNOSTICS, LATCHED, LATEST, ORDERS, RECENT, is_stop
from covey.scenario.fleet import load_scenario
from covey.scenario.policy_file import load_policy

# Seconds for discovery to show a namesake or a rival publisher, before anything moves.
_SETTLE = 1.5
_ROUNDS = 0.5


class Controller(CoveyNode):
    """Drives the robot whose name is the node's namespace, through its watchdog."""

    def __init__(self) -> None:
        super().__init__("controller")
        scenario = load_scenario(self.setting("scenario", ""))
        name = self._name = self.get_namespace().strip("/")
        if name not in scenario.names:
            raise InputError(f"{scenario.path}: robots: none is named {name!r}, the namespace")
        policy_path, stack = self.setting("policy", ""), self.setting("stack", "safe")
        policy = load_policy(Path(policy_path) if policy_path else None)
        pilot = self._pilot = Pilot(scenario, name, policy, stack)
        neighbours = np.flatnonzero(scenario.hears[pilot.index]).tolist()
        lock = self._interlock = Interlock(scenario.names, neighbours, scenario.fingerprint)
        self._autostart, bags = self.setting("autostart", False), self.setting("record", "")
        self._recorder = Recorder(Path(bags), name, self.get_logger()) if bags else None
        self._heard_times = np.full(len(scenario.names), -math.inf)
        self._ticks, self._send_every = 0, scenario.ticks_per_message
        self._placed, self._first_tick, self._rounds_due = False, math.inf, -math.inf
        self._said, self._starts = "", scenario.starts

        self._request = self.create_publisher(Twist, "cmd_request", LATEST)
        self._radio = self.create_publisher(Float64MultiArray, "state", LATEST)
        self._trace = self.create_publisher(Float64MultiArray, "trace", RECENT)
        self._error = self.create_publisher(Float32, "formation_error", 10)
        self._diagnostics = self.create_publisher(DiagnosticArray, DIAGNOSTICS, 10)
        description = String(data=describe(scenario, name, stack, policy).model_dump_json())
        self.create_publisher(String, "description", LATCHED).publish(description)
        self._record("description", description)

        inbox = self._inbox = Inbox(self)
        self._senses = Senses(self, inbox, scenario, pilot, self._record)
        self._exact = self.setting("exact_pose", False)
        self._health = Health(self, inbox, lock, name)
        practice = self.setting("practice", False)
        self._practice = Practising(self, inbox, scenario, pilot) if practice else None
        self._steering = None if practice else Steering(self, inbox, scenario, pilot)
        logbook = None if self.simulated else logbook_path(name)
        self._continuity = Continuity(self, logbook, pilot, self._senses.frame, lock)
        # The simulator relays messages if it is to delay or lose them.
        prefix = "heard" if self.setting("relayed", False) else ""
        for other in neighbours:
            topic = f"{prefix}/{scenario.names[other]}/state"
            inbox.subscribe(Float64MultiArray, topic, partial(self._on_state, other), LATEST)
        inbox.subscribe(String, ORDERS, self._on_order, 10)
        self.every(1 / scenario.file.control.rate, self._on_timer)

    def _record(self, topic: str, message: Any) -> None:
        if self._recorder:
            self._recorder.add(topic, message)

    def _on_state(self, other: int, message: Any) -> None:
        if unpack(message, self._pilot.sensed.heard[:, other]):
            self._heard_times[other] = self.now()

    def _on_order(self, order: Any) -> None:
        self._autostart, self._rounds_due = False, -math.inf
        if not is_stop(order.data):
            self._interlock.order_start(self._pilot.sensed.heard[0])
        elif not self._interlock.stop:
            self._interlock.order_stop(1 + secrets.randbits(31))

    def _place(self) -> None:
        """Decide whether this is a new mission or a restart, once the senses have spoken."""
        entry, self._placed = self._continuity.take_up(), True
        self._pilot.sensed.own["scan_pose"] = self._senses.frame.pose
        if entry and entry.manual and self._steering:
            self._steering.resume_manual()
        if self._autostart and not self._interlock.stop and not (entry and entry.released):
            self._interlock.started = True
        how = "resuming its frame" if entry else "anchored"
        self.get_logger().info(
            how + " at ({:.2f}, {:.2f}, {:.2f})".format(*self._senses.frame.pose)
        )

    def _fleet_has_left(self) -> bool:
        """Return whether teammates are under way, so that this robot is hardly at its start."""
        heard, ages = self._pilot.sensed.heard[0], self._pilot.sensed.ages[0]
        away = np.hypot(heard["x"] - self._starts[:, 0], heard["y"] - self._starts[:, 1]) > 0.5
        return not self._senses.frame.fixes and bool(
            (away & (heard["ready"] > 0) & (ages < 3)).any()
        )

    def _on_timer(self) -> None:
        self._inbox.deliver()
        now, pilot, lock = self.now(), self._pilot, self._interlock
        self._first_tick = min(self._first_tick, now)
        rounds = now >= self._rounds_due
        if rounds:
            self._rounds_due = now + _ROUNDS
            self._senses.find_pose_topic()
            self._health.check_graph(now)
            settled = self._senses.complete and now - self._first_tick > _SETTLE
            if not self._placed and settled and self._continuity.can_tell:
                self._place()
        self._health.check_watchdog(now)
        self._senses.fill(now, self._placed)
        if driver := self._steering or self._practice:
            driver.fill(now)
        sensed = pilot.sensed
        sensed.ages[0] = now - self._heard_times
        if self._autostart and lock.started and not lock.launched and self._fleet_has_left():
            lock.started = False
        hold, details = lock.check(sensed.heard[0], sensed.ages[0])
        sensed.own["hold"], sensed.own["exact"] = hold, self._exact or self._senses.frame.fixes > 0
        if self._recorder:
            self._record(
                "inputs", Float64MultiArray(data=array.array("d", pilot.inputs().tobytes()))
            )
        command, trace = pilot.step()
        self._publish(twist(*command), trace)
        if self._practice:
            self._practice.follow(trace)
        if rounds:
            self._do_rounds(trace, details if trace["reason"][0] == hold else "")

    def _publish(self, request: Any, trace: Records) -> None:
        self._request.publish(request)
        self._record("cmd_request", request)
        self._interlock.sign(
            trace["message"], trace["reason"][0] not in (Reason.NO_POSE, Reason.NO_SCAN)
        )
        if self._ticks % self._send_every == 0:
            self._radio.publish(pack(trace["message"]))
            self._error.publish(Float32(data=float(trace["error"][0])))
        if self._recorder or self._trace.get_subscription_count():
            packed = pack(trace)
            self._trace.publish(packed)
            self._record("trace", packed)
        self._ticks += 1

    def _do_rounds(self, trace: Records, details: str) -> None:
        lock = self._interlock
        link_age = self._pilot.sensed.ages[0, lock.neighbours].max(initial=0.0)
        if (
            not self._placed
            and self._senses.frame.reading
            and not self._pilot.sensed.own["scans"][0]
        ):
            trace["reason"] = Reason.NO_SCAN
        status = status_of(self._name, trace[0], details, link_age, lock, self._senses.frame)
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)
        held = trace["reason"][0] in (Reason.NOT_STARTED, Reason.STOPPED)
        said = status.message if status.level != status.OK or held else "driving"
        if self._placed:
            self._continuity.save()
        if said != self._said and self.now() - self._first_tick > 2 * _SETTLE:
            self._said = said
            self.get_logger().info(said)

    def close(self) -> None:
        """Ask for zero, and finish the logbook and the bag."""
        self._request.publish(Twist())
        self._health.close()
        if self._placed:
            self._continuity.save(wait=True)
        if self._recorder:
            self._recorder.close()


def main() -> None:
    """Run the node."""
    avoid_shared_memory()
    serve(Controller)


if __name__ == "__main__":
    main()
