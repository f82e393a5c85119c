"""The avoidance task: robots share a world, and each drives to one nearby goal after another."""

import math
from typing import NamedTuple

import numpy as np

from covey.control.drive import within_limits
from covey.control.observation import SECTORS, SIZE, begin, see
from covey.control.policy import to_command
from covey.jit import Array, Record, Records, compiled
from covey.learn.config import TrainingConfig
from covey.scenario.generators import generate
from covey.scenario.scenery import obstacle_body
from covey.scenario.schema import Faults, Lidar
from covey.sim.simulator import Simulator

PERIOD = 0.2
_SUBSTEPS = 4
_GOAL_RADIUS = 0.2
_GOAL_DISTANCES = (0.6, 4.5)
_EPISODE_STEPS = 150
_WORLD_STEPS = 400
_FIELD = ((1.0, -4.3), (10.5, 3.1))
# Worlds for learning have seeds from here up, so that none is ever a world of an evaluation.
FIRST_WORLD_SEED = 2**32


class Step(NamedTuple):
    """What followed one action of each robot. `reached` is the observation before any reset."""

    reached: Array
    reward: Array
    arrived: Array
    crashed: Array
    ended: Array


class AvoidTask:
    """`worlds * robots` rows, reset as their episodes end. `observations` is (rows, 28)."""

    def __init__(self, config: TrainingConfig, robot: Record, random: np.random.Generator) -> None:
        self._config, self._robot, self._random = config, np.array([robot]), random
        self.rows = config.worlds * config.robots
        self._simulator = Simulator(
            robot, Lidar(), Faults(), config.worlds, config.robots, PERIOD / _SUBSTEPS
        )
        self._bases = self._simulator.bases.reshape(-1)
        self._free = [np.zeros((0, 2))] * config.worlds
        self._goals = np.zeros((self.rows, 2))
        self._commands = np.zeros((self.rows, 2))
        self._age = np.zeros(self.rows, int)
        self._steps = 0
        for world in range(config.worlds):
            self._renew(world)
        self._simulator.sense()
        self.observations = self._observe()

    def step(self, actions: Array) -> Step:
        """Apply `actions` (rows, 2) in [-1, 1] for one period."""
        config, weights = self._config, self._config.reward
        before, last_turn = self._goal_distances(), self._commands[:, 1]
        self._commands = to_command(actions, self._robot[0]["max_speed"], config.max_turn)
        _limit(self._robot, self._commands)
        self._simulator.step(self._commands.reshape(config.worlds, -1, 2), _SUBSTEPS)
        self._steps += 1
        self._age += 1
        after, clearance = self._goal_distances(), self._bases["clearance"]
        crashed = clearance <= 0
        arrived = (after < _GOAL_RADIUS) & ~crashed
        reward = (
            weights.progress * (before - after)
            + weights.arrival * arrived
            - weights.contact * crashed
            - weights.crowding * (1 - clearance / weights.comfort).clip(0) ** 2
            - weights.swerving * (self._commands[:, 1] - last_turn) ** 2
        )
        reached = self._observe()
        ended = arrived | crashed | (self._age >= _EPISODE_STEPS)
        for row in np.flatnonzero(ended).tolist():
            if not arrived[row]:
                self._respawn(row)
            self._new_goal(row)
        turns = np.arange(config.worlds) * _WORLD_STEPS // config.worlds
        for world in np.flatnonzero(turns == self._steps % _WORLD_STEPS).tolist():
            self._renew(world)
            ended[world * config.robots : (world + 1) * config.robots] = True
        self._simulator.sense()
        self.observations = self._observe()
        return Step(reached, reward, arrived, crashed, ended)

    def _goal_distances(self) -> Array:
        x, y = self._bases["x"], self._bases["y"]
        distances: Array = np.hypot(self._goals[:, 0] - x, self._goals[:, 1] - y)
        return distances

    def _observe(self) -> Array:
        observations = np.empty((self.rows, SIZE), np.float32)
        ranges = self._simulator.ranges.reshape(self.rows, -1)
        _observe(self._bases, ranges, self._goals, self._commands, observations)
        return observations

    def _renew(self, world: int) -> None:
        config, random = self._config, self._random
        family = config.families[world % len(config.families)]
        seed = int(random.integers(FIRST_WORLD_SEED, 2**62))
        bodies = [obstacle_body(family, obstacle) for obstacle in generate(family, seed)]
        points = random.uniform(*_FIELD, (500, 2))
        room = 0.03 + math.hypot(self._robot[0]["back"], self._robot[0]["wheel_side"])
        self._free[world] = points[np.min([b.distances(points) for b in bodies], 0) > room]
        self._simulator.load(world, bodies, np.zeros((config.robots, 3)), seed)
        for row in range(world * config.robots, (world + 1) * config.robots):
            self._respawn(row)
            self._new_goal(row)

    def _respawn(self, row: int) -> None:
        world, index = divmod(row, self._config.robots)
        team, free = self._simulator.bases[world], self._free[world]
        apart = np.hypot(free[:, :1] - team["x"], free[:, 1:] - team["y"]).min(1)
        x, y = self._pick(free, apart > 0.6)
        self._simulator.place(world, index, (x, y, self._random.uniform(-math.pi, math.pi)))
        self._commands[row] = 0

    def _new_goal(self, row: int) -> None:
        free, base = self._free[row // self._config.robots], self._bases[row]
        apart = np.hypot(free[:, 0] - base["x"], free[:, 1] - base["y"])
        nearest, farthest = _GOAL_DISTANCES
        limit = self._random.uniform(2 * nearest, farthest)
        self._goals[row] = self._pick(free, (apart > nearest) & (apart < limit))
        self._age[row] = 0

    def _pick(self, points: Array, wanted: Array) -> Array:
        point: Array = points[np.argmax(wanted + self._random.random(len(points)))]
        return point


def mirrored(observations: Array) -> Array:
    """Return observations (rows, 28) of the same situations with left and right swapped."""
    order = [*(-np.arange(SECTORS) % SECTORS), *range(SECTORS, SIZE)]
    swapped = observations[:, order]
    swapped[:, [SECTORS + 1, SECTORS + 3]] *= -1
    return swapped


@compiled
def _limit(robots: Records, commands: Array) -> None:
    for row in range(len(commands)):
        v, w = within_limits(robots[0], commands[row, 0], commands[row, 1])
        commands[row, 0], commands[row, 1] = v, w


@compiled
def _observe(bases: Records, ranges: Array, goals: Array, commands: Array, out: Array) -> None:
    step = math.tau / ranges.shape[1]
    for row in range(len(bases)):
        base, observation = bases[row], out[row]
        dx, dy = goals[row, 0] - base.x, goals[row, 1] - base.y
        begin(observation, dx, dy, base.yaw, commands[row, 0], commands[row, 1])
        for beam in range(ranges.shape[1]):
            if ranges[row, beam] > 0:
                see(observation, beam * step, ranges[row, beam])
