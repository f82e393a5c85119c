"""Carries a robot's odometry into the frame that the fleet shares."""

import math

Pose = tuple[float, float, float]


def compose(base: Pose, pose: Pose) -> Pose:
    """Return `pose`, given in the frame of `base`, in the frame that `base` is given in."""
    cos, sin = math.cos(base[2]), math.sin(base[2])
    x, y = base[0] + cos * pose[0] - sin * pose[1], base[1] + sin * pose[0] + cos * pose[1]
    return x, y, math.remainder(base[2] + pose[2], math.tau)


def invert(pose: Pose) -> Pose:
    """Return the pose that undoes `pose`."""
    return compose((0.0, 0.0, -pose[2]), (-pose[0], -pose[1], 0.0))


class OdometryFrame:
    """Anchors the first reading at the start pose, wherever the odometry's own origin is."""

    def __init__(self, start: Pose) -> None:
        self._start = start
        self._origin: Pose | None = None

    def locate(self, reading: Pose) -> Pose:
        """Return a reading in the shared frame."""
        self._origin = self._origin or compose(self._start, invert(reading))
        return compose(self._origin, reading)
