"""The paper's baseline: Bircher et al.'s receding-horizon planner, on the robots' own map.

It grows a random tree of poses, drives the first edge of the best branch, and keeps the rest of
it for the next tree. Unknown space counts as free, since a 20 degree view clears so little.
"""

import math
from typing import NamedTuple

import numpy as np

from covey.control.plane import wrap
from covey.inspection.belief import Beliefs, is_open_to
from covey.inspection.geometry import apart, at, plus, store
from covey.inspection.site import LOWEST_FLIGHT
from covey.inspection.sweep import is_clear, move_toward
from covey.inspection.world import FACING, camera, in_view, sight_range, strides
from covey.jit import Array, Record, Records, compiled, layout, records
from covey.sim.noise import streams, uniform

_KEPT, _CUT_OFF, _CLAIMED = 12, 200, 0.2
_BRANCH = layout(count=int, poses=(float, (_KEPT, 5)), patience=int, stream="u8")


class Tuning(NamedTuple):
    """The edge in metres, lambda per metre, the tree's nodes, and orientations tried at each."""

    edge: float = 0.3
    decay: float = 1.0
    nodes: int = 60
    tries: int = 128


class NextBestView:
    """Call `act` once a step."""

    def __init__(self, beliefs: Beliefs, seed: int = 0, tuning: Tuning | None = None) -> None:
        self._beliefs, self._tuning = beliefs, tuning or Tuning()
        self._branches = records(beliefs.robots.shape, _BRANCH)
        self._branches["stream"] = streams(seed, 14, self._branches.size).reshape(
            self._branches.shape
        )

    def act(self) -> Array:
        """Return actions (worlds, robots, 5)."""
        known, actions = self._beliefs, np.zeros((*self._branches.shape, 5))
        known.update()
        maps = known.targets[:, 0], known.counts[:, 0], known.blocked[:, 0]
        _act(known.robots, known.sizes, *maps, self._tuning[:], self._branches, actions)
        return actions


@compiled
def _gain(robot: Record, pose: Array, targets: Records, weights: Array, taken: float) -> float:
    """Return what a pose shows, and scale the weights of that by `taken`."""
    eye, axes, gain = at(pose), camera(pose[3], pose[4]), 0.0
    for n in range(len(targets)):
        way = plus(at(targets[n].place), eye, -1.0)
        if (
            weights[n]
            and in_view(axes, way)
            and is_open_to(targets[n], eye, sight_range(robot), FACING)
        ):
            gain, weights[n] = gain + weights[n], weights[n] * taken
    return gain


@compiled
def _grow(
    robot: Record,
    size: Array,
    targets: Records,
    weights: Array,
    blocked: Array,
    tuning: tuple[float, float, int, int],
    branch: Record,
) -> None:
    edge, decay, nodes, tries = tuning
    poses, parents = (
        np.zeros((max(nodes, _CUT_OFF) + 1, 5)),
        np.zeros(max(nodes, _CUT_OFF) + 1, np.int64),
    )
    lengths, gains, count, best = np.zeros(len(poses)), np.zeros(len(poses)), 1, 0
    left, pose = np.empty((len(poses), len(weights))), np.zeros(5)
    left[0] = weights
    store(poses[0], at(robot.place))
    for attempt in range(1, 4 * len(poses)):
        if count == len(poses) or (count > nodes and best):
            break
        if attempt < branch.count:
            parent, poses[count] = count - 1, branch.poses[attempt]
        else:
            z = (
                LOWEST_FLIGHT + uniform(branch) * (size[2] - LOWEST_FLIGHT)
                if robot.flies
                else robot.place[2]
            )
            sample, parent = (uniform(branch) * size[0], uniform(branch) * size[1], z), 0
            for n in range(count):
                parent = (
                    n if apart(at(poses[n]), sample) < apart(at(poses[parent]), sample) else parent
                )
            start, most = at(poses[parent]), -1.0
            store(
                pose, plus(start, plus(sample, start, -1.0), min(edge / apart(start, sample), 1.0))
            )
            for _ in range(tries):
                pose[3], pose[4] = (
                    uniform(branch) * math.tau,
                    (0.3 - 1.5 * uniform(branch)) * robot.flies,
                )
                gain = _gain(robot, pose, targets, left[parent], 1.0)
                if gain > most:
                    most, poses[count] = gain, pose
        if is_clear(blocked, at(poses[parent]), at(poses[count])):
            parents[count], left[count] = parent, left[parent]
            lengths[count] = lengths[parent] + apart(at(poses[parent]), at(poses[count]))
            gain = _gain(robot, poses[count], targets, left[count], 0.0)
            gains[count] = gains[parent] + gain * math.exp(-decay * lengths[count])
            best, count = count if gains[count] > gains[best] else best, count + 1
    chain = [best or count - 1]
    while parents[chain[-1]]:
        chain.append(parents[chain[-1]])
    branch.count = min(len(chain), _KEPT)
    for n in range(branch.count):
        branch.poses[n] = poses[chain[-1 - n]]
    branch.patience = int(edge / strides(robot)[0]) + 5


@compiled
def _act(
    teams: Records,
    sizes: Array,
    all_targets: Records,
    counts: Array,
    blocked: Array,
    tuning: tuple[float, float, int, int],
    branches: Records,
    actions: Array,
) -> None:
    for w in range(len(teams)):
        for i in range(teams.shape[1]):
            robot, branch, pose = teams[w, i], branches[w, i], branches[w, i].poses[0]
            there = apart(at(pose), at(robot.place)) + abs(wrap(pose[3] - robot.yaw)) < 0.02
            if there or branch.patience == 0:
                targets = all_targets[w, : counts[w]]
                targets = targets[targets["weight"] > 0]
                weights = targets["weight"].copy()
                for k in range(teams.shape[1]):
                    for n in range(min(branches[w, k].count, 3) * (k != i)):
                        _gain(teams[w, k], branches[w, k].poses[n], targets, weights, _CLAIMED)
                branch.count *= there
                _grow(robot, sizes[w], targets, weights, blocked[w], tuning, branch)
            branch.patience, turn = branch.patience - 1, strides(robot)[1]
            move_toward(robot, at(pose), actions[w, i])
            actions[w, i, 3], actions[w, i, 4] = (
                (pose[4] - robot.pitch) / turn,
                wrap(pose[3] - robot.yaw) / turn,
            )
