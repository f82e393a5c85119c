"""Carries a robot's odometry into the frame that the fleet shares."""

import math

Pose = tuple[float, float, float]

# Without odometry a robot stops, so however long a gap, it holds at most this much driving.
_COASTING = 0.6
_RESET_READINGS = 3
_FAR = 1e7
# A sudden correction would shift the points that the safety filter holds, and jerk the robot.
_PULL_SPEED, _PULL_TURN = 0.04, 0.05


def compose(base: Pose, pose: Pose) -> Pose:
    """Return `pose`, given in the frame of `base`, in the frame that `base` is given in."""
    cos, sin = math.cos(base[2]), math.sin(base[2])
    x, y = base[0] + cos * pose[0] - sin * pose[1], base[1] + sin * pose[0] + cos * pose[1]
    return x, y, math.remainder(base[2] + pose[2], math.tau)


def invert(pose: Pose) -> Pose:
    """Return the pose that undoes `pose`."""
    return compose((0.0, 0.0, -pose[2]), (-pose[0], -pose[1], 0.0))


class OdometryFrame:
    """Anchors the first reading at `start`, wherever the odometry's own origin is.

    A reading that the robot cannot have driven to is ignored. If the next ones agree with it, the
    odometry was reset, and it is anchored again where the robot is. Fixes from an outside source
    of poses pull the frame toward themselves, gently while the robot moves.
    """

    def __init__(self, start: Pose, max_speed: float, max_turn: float) -> None:
        self.pose = start
        self.reading: Pose | None = None
        self.ignored = self.resets = self.fixes = 0
        self._limits = max_speed, max_turn
        self._time = 0.0
        self._doubted: list[Pose] = []
        self._fix: Pose | None = None  # where the robot is according to the last fix

    def update(self, reading: Pose, time: float) -> bool:
        """Take an odometry reading that arrived at `time`. Return whether it was believed."""
        elapsed = min(time - self._time, _COASTING)
        if not all(abs(value) < _FAR for value in reading):
            self.ignored += 1
            return False
        if self.reading is None:
            self.reading = reading
        if not self._follows(self.reading, reading, elapsed):
            if self._doubted and not self._follows(self._doubted[-1], reading, elapsed):
                self._doubted.clear()
            self._doubted.append(reading)
            self.ignored += 1
            if len(self._doubted) < _RESET_READINGS:
                return False
            self.reading = self._doubted[0]
            self.ignored -= _RESET_READINGS
            self.resets += 1
        motion = compose(invert(self.reading), reading)
        self.pose = compose(self.pose, motion)
        if self._fix:
            self._fix = compose(self._fix, motion)
            self._pull(self._fix, elapsed)
        self.reading, self._time = reading, time
        self._doubted.clear()
        return True

    def fix(self, pose: Pose, at_once: bool) -> None:
        """Take a pose in the shared frame, from motion capture or AMCL."""
        if all(abs(value) < _FAR for value in pose):
            self._fix = pose
            self.pose = pose if at_once or not self.fixes else self.pose
            self.fixes += 1

    def _follows(self, before: Pose, after: Pose, elapsed: float) -> bool:
        speed, turn = self._limits
        turned = abs(math.remainder(after[2] - before[2], math.tau))
        driven = math.dist(before[:2], after[:2])
        return driven < 0.08 + 1.3 * speed * elapsed and turned < 0.4 + 1.3 * turn * elapsed

    def _pull(self, fix: Pose, elapsed: float) -> None:
        x, y, yaw = self.pose
        share = min(_PULL_SPEED * elapsed / max(math.dist(fix[:2], (x, y)), 1e-9), 1.0)
        turn, limit = math.remainder(fix[2] - yaw, math.tau), _PULL_TURN * elapsed
        yaw += min(max(turn, -limit), limit)
        self.pose = x + share * (fix[0] - x), y + share * (fix[1] - y), yaw
