"""What a learned policy is shown: the paper's rays, state and messages, then the map's advice."""

import numpy as np

from covey.inspection.belief import Beliefs
from covey.inspection.geometry import apart, at, dot, plus
from covey.inspection.sweep import CHOICES, Sweep
from covey.inspection.world import PROXIMITY, RAYS, Worlds, camera, sight_range
from covey.jit import Array, Records, compiled

_HEARD = 3
_OWN = 2 * RAYS * RAYS
_MESSAGES = _OWN + 14
_ADVICE = _MESSAGES + 5 * _HEARD
SIZE = _ADVICE + 7 * CHOICES


class Observer:
    """Call `observe` once a step. Unless `mapped`, the advice is all zeros."""

    def __init__(self, worlds: Worlds, scheme: str, mapped: bool) -> None:
        self._worlds, self._beliefs, self._mapped = worlds, Beliefs(worlds, scheme), mapped
        self.sweep = Sweep(self._beliefs)

    def observe(self) -> Array:
        """Return (worlds, robots, SIZE)."""
        robots, advice = self._worlds.robots, self.sweep.advice
        seen = np.zeros((*robots.shape, SIZE), np.float32)
        _observe(robots, self._worlds.sizes, self._beliefs.hears, seen)
        if self._mapped:
            self.sweep.advise()
            parts = [advice["ways"].copy(), advice["views"].copy()]
            for part in parts:
                part[..., -1] = np.tanh(part[..., -1] / 3)
            seen[..., _ADVICE:] = np.concatenate(parts, -1).reshape(*robots.shape, -1)
        return seen


@compiled
def _observe(teams: Records, sizes: Array, hears: Array, all_seen: Array) -> None:
    for w in range(len(teams)):
        for i in range(teams.shape[1]):
            robot, seen = teams[w, i], all_seen[w, i]
            here, (forward, left, up) = at(robot.place), camera(robot.yaw, 0.0)
            for k in range(RAYS * RAYS):
                seen[2 * k] = max(1 - robot.depths[k // RAYS, k % RAYS] / sight_range(robot), 0.0)
                seen[2 * k + 1] = robot.states[k // RAYS, k % RAYS]
            near = plus(at(robot.nearest), here, -1.0)
            for k, axis in enumerate((forward, left, up)):
                seen[_OWN + k] = 2 * here[k] / sizes[w, k] - 1
                seen[_OWN + 3 + k] = dot(near, axis) / robot.gap * 2 * (1 - robot.gap / PROXIMITY)
            seen[_OWN + 6], seen[_OWN + 7], seen[_OWN + 8] = forward[0], forward[1], robot.pitch
            for k in range(5):
                seen[_OWN + 9 + k] = robot.action[k]
            last, slot = -1.0, _MESSAGES
            for _ in range(_HEARD):
                best, least = -1, np.inf
                for j in range(teams.shape[1]):
                    distance = apart(at(teams[w, j].place), here) + 1e-9 * j
                    if j != i and hears[i, j] and last < distance < least:
                        best, least = j, distance
                if best >= 0:
                    way = plus(at(teams[w, best].place), here, -1.0)
                    for k, axis in enumerate((forward, left, up)):
                        seen[slot + k] = dot(way, axis) / (1 + least)
                    seen[slot + 3], seen[slot + 4] = (
                        1 / (1 + least),
                        min(teams[w, best].found, 4) / 4,
                    )
                last, slot = least, slot + 5
