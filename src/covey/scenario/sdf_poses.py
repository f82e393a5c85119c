"""Numbers and poses in SDF, with the frames that a pose may be relative to."""

import math
from xml.etree.ElementTree import Element

import numpy as np

from covey.jit import Array


def numbers(parent: Element, tag: str, default: tuple[float, ...]) -> Array:
    """Return the numbers in a child element; as many as `default`, which stands in for none."""
    words = (parent.findtext(tag) or "").split()
    try:
        values = np.array(words or default, float)
    except ValueError:
        values = np.array([np.nan])
    if len(values) != len(default) or not (abs(values) < 1e7).all():
        raise ValueError(f"<{tag}> should hold {len(default)} numbers, not {' '.join(words)!r:.80}")
    return values


def own_pose(element: Element) -> Array:
    """Return the 4 x 4 matrix of an element's `<pose>`, whatever that is relative to."""
    pose, matrix = element.find("pose"), np.eye(4)
    if pose is None:
        return matrix
    if pose.get("rotation_format") == "quat_xyzw":
        values = numbers(element, "pose", (0, 0, 0, 0, 0, 0, 1))
        *axis, w = values[3:] / (np.linalg.norm(values[3:]) or 1)
        skew = np.cross(np.eye(3), axis)
        matrix[:3, :3] += 2 * w * skew + 2 * skew @ skew
    else:
        values = numbers(element, "pose", (0,) * 6)
        angles = np.radians(values[3:]) if pose.get("degrees") in ("true", "1") else values[3:]
        (cr, sr), (cp, sp), (cy, sy) = ((math.cos(a), math.sin(a)) for a in angles)
        matrix[:3, :3] = (
            (cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr),
            (sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr),
            (-sp, cp * sr, cp * cr),
        )
    matrix[:3, 3] = values[:3]
    return matrix


def pose_in(scope: Element, element: Element, parent: str = "", depth: int = 0) -> Array:
    """Return an element's pose in `scope`, its model or world; `parent` is its default frame."""
    pose = element.find("pose")
    frame = "" if pose is None else pose.get("relative_to") or pose.get("frame")
    frame = frame or element.get("attached_to") or parent
    if element.tag == "joint":
        frame = frame or element.findtext("child", "").strip()
    if depth > 50:
        raise ValueError(f"the frames around {frame!r} refer to each other in a circle")
    placed: Array = _frame_in(scope, frame, depth + 1) @ own_pose(element)
    return placed


def _frame_in(scope: Element, frame: str, depth: int) -> Array:
    if frame in ("", "__model__", "world"):
        return np.eye(4)
    name, _, inner = frame.partition("::")
    for child in scope:
        if child.tag in ("link", "frame", "joint", "model") and child.get("name") == name:
            placed: Array = pose_in(scope, child, "", depth) @ _frame_in(child, inner, depth)
            return placed
    raise ValueError(f"<pose> is relative to {frame!r}, which does not exist")
