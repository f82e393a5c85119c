"""A controller's line on `/diagnostics`."""

from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from covey.control.signals import Mode, Reason
from covey.jit import Record
from covey.onboard.advice import FAULTS, explain
from covey.onboard.frame import OdometryFrame
from covey.onboard.interlock import BATTERY_WARNING, Interlock
from covey.ros.topics import PREFIX


def status_of(
    name: str, trace: Record, details: str, link_age: float, lock: Interlock, frame: OdometryFrame
) -> Any:
    """Return a `DiagnosticStatus`. `details` go with the trace's reason."""
    mode, reason = Mode(trace["mode"]), Reason(trace["reason"])
    faults = [explain(*fault) for fault in sorted(lock.faults.items())]
    status = DiagnosticStatus(name=PREFIX + name, hardware_id=name, message=mode.name.lower())
    if reason in FAULTS or faults:
        waiting = reason == Reason.NO_NEIGHBOUR
        status.level = DiagnosticStatus.WARN if waiting else DiagnosticStatus.ERROR
        status.message = explain(reason, details) if reason in FAULTS else faults[0]
    elif 0 < lock.voltage < BATTERY_WARNING:
        status.level, status.message = DiagnosticStatus.WARN, f"battery at {lock.voltage:.1f} V"
    elif reason:
        status.message += f": {reason.name.lower().replace('_', ' ')}"
    values = {
        "mode": mode.name.lower(),
        "reason": reason.name.lower() if reason else "",
        "order": "stop" if lock.stop else "start" if lock.started else "",
        "faults": "\n".join(faults),
        "link_age": f"{link_age:.2f}",
        "formation_error": f"{trace['error']:.3f}",
        "clearance": f"{trace['clearance']:.2f}",
        "battery": f"{lock.voltage:.1f}" if lock.voltage else "",
        "leading": str(trace["message"]["place"] == 0).lower(),
        "at_goal": str(bool(trace["message"]["anchor"]["finished"])).lower(),
        "odometry_ignored": str(frame.ignored),
        "odometry_resets": str(frame.resets),
        "scenario": str(lock.fingerprint),
    }
    status.values = [KeyValue(key=key, value=value) for key, value in values.items()]
    return status
