"""The paper's task: from the middle of its arena to one of the corners, with its reward."""

import math

from covey.control.observation import RANGE_SCALE, SECTORS
from covey.control.plane import norm
from covey.jit import Array, Records, compiled
from covey.learn.task import AvoidTask, Step, aim, place
from covey.sim.noise import uniform

_CRASH_RANGE, _GOAL_RADIUS = 0.25, 0.8
# An episode ends after this many steps that each gained less than so much.
_SLOW_STEPS, _SLOW = 86, 0.0119


class ArenaTask(AvoidTask):
    """Every episode starts at the origin, facing west."""

    def _judge(self, step: Step) -> None:
        _judge(self._state.reshape(-1), self.simulator.bases.reshape(-1), *step)

    def _misplaced(self, step: Step) -> Array:
        return step.ended

    def _draw_episodes(self, ended: Array, lost: Array) -> None:
        _draw_episodes(self._state.reshape(-1), self.simulator.bases.reshape(-1), ended.ravel())

    def _renew(self) -> None:
        return None


@compiled
def _judge(
    rows: Records,
    bases: Records,
    reached: Array,
    reward: Array,
    arrived: Array,
    crashed: Array,
    ended: Array,
) -> None:
    for k in range(len(rows)):
        row, base, ranges = rows[k], bases[k], reached[k, :SECTORS]
        distance = norm(row.goal[0] - base.x, row.goal[1] - base.y)
        progress, nearest = row.distance - distance, ranges.min() * RANGE_SCALE
        crashed[k] = nearest < _CRASH_RANGE
        arrived[k] = distance < _GOAL_RADIUS and not crashed[k]
        reward[k] = (
            420 * progress
            + (ranges.sum() - SECTORS)
            + 400 * arrived[k]
            - 50 * (reached[k, SECTORS + 2] < 0.15)
            - 100 * (abs(reached[k, SECTORS + 3]) > 0.5)
            - (200 if crashed[k] else 80 * (nearest < 2 * _CRASH_RANGE))
        )
        row.distance, row.age = distance, row.age + (progress < _SLOW)
        ended[k] = arrived[k] or crashed[k] or row.age >= _SLOW_STEPS


@compiled
def _draw_episodes(rows: Records, bases: Records, ended: Array) -> None:
    for k in range(len(rows)):
        if ended[k]:
            row = rows[k]
            x = math.copysign(7.0, uniform(row) - 0.5) + 1.5 * (uniform(row) - 0.5)
            y = math.copysign(7.0, uniform(row) - 0.5) + 1.5 * (uniform(row) - 0.5)
            place(bases[k], row, 0.0, 0.0, math.pi)
            aim(bases[k], row, x, y)
