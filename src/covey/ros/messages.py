"""Covey's records as standard ROS messages, and back."""

import array
import math
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist
from std_msgs.msg import Float64MultiArray, UInt8MultiArray

from covey.control.signals import as_floats
from covey.jit import Records


def pack(signal: Records) -> Any:
    """Return one `MESSAGE` or `TRACE`, given as an array of one, as a `Float64MultiArray`."""
    return Float64MultiArray(data=array.array("d", as_floats(signal).tobytes()))


def unpack(message: Any, into: Records) -> bool:
    """Copy a packed record into an array of one, unless it has another size or wild values."""
    values, target = np.frombuffer(message.data), as_floats(into)[0]
    if values.shape != target.shape or not (abs(values) < 1e10).all():
        return False
    target[:] = values
    return True


def blob(data: bytes) -> Any:
    """Return bytes as a `UInt8MultiArray`."""
    return UInt8MultiArray(data=array.array("B", data))


def twist(v: float, w: float) -> Any:
    """Return a `Twist`."""
    message = Twist()
    message.linear.x, message.angular.z = float(v), float(w)
    return message


def planar_pose(pose: Any) -> tuple[float, float, float]:
    """Return x, y and yaw of a `Pose`."""
    q = pose.orientation
    yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w**2 + q.x**2 - q.y**2 - q.z**2)
    return pose.position.x, pose.position.y, yaw


def set_pose(pose: Any, x: float, y: float, yaw: float) -> None:
    """Fill a `Pose`."""
    pose.position.x, pose.position.y = float(x), float(y)
    pose.orientation.z, pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
