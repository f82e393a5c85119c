"""What each reason means to an operator, and what to do about it."""

from covey.control.signals import Reason

# Reasons that need a person. The others are ordinary driving.
FAULTS = {
    Reason.NO_SCAN: ("no scans", "check the lidar and its driver"),
    Reason.NO_POSE: ("no pose", "check odom from the base's bringup, and any pose_topic"),
    Reason.NO_LEADER: ("the leader is not heard", "check the leader and the Wi-Fi"),
    Reason.NO_NEIGHBOUR: ("waiting for teammates", "start them, or mend their faults"),
    Reason.NO_WATCHDOG: ("no watchdog", "start both nodes, with covey up or robot.launch.py"),
    Reason.NO_BASE: ("no base listens on cmd_vel", "start the bringup with this namespace"),
    Reason.NAME_TAKEN: ("two robots have this name", "give each its own namespace"),
    Reason.SECOND_PUBLISHER: ("a second publisher on cmd_vel", "stop that node"),
    Reason.OTHER_SCENARIO: ("a different scenario", "copy one file to every robot, and restart"),
    Reason.LOW_BATTERY: ("battery low", "charge it; the motors cut out at 11.0 V"),
    Reason.NO_TORQUE: ("torque is off", "check the battery, then call motor_power"),
    Reason.NO_ROUTE: ("no route to the goal", "clear the way, or give another goal"),
    Reason.NO_ROOM: ("no room at the slot", "give another goal or shape"),
}


def explain(reason: Reason, details: str = "") -> str:
    """Return a fault and its remedy as one line."""
    what, remedy = FAULTS[reason]
    return f"{what} ({details}): {remedy}" if details else f"{what}: {remedy}"
