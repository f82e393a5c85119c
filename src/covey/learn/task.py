"""The avoidance task: robots share a world, and each drives to one nearby goal after another."""

import math
from typing import NamedTuple

import numpy as np

from covey.control.drive import within_limits
from covey.control.observation import GOAL_HORIZON, RANGE_SCALE, SECTORS, SIZE, begin, sector_of
from covey.control.plane import norm
from covey.control.policy import GOAL_RADIUS, PATIENCE, Policy, to_command
from covey.jit import Array, Record, Records, compiled, inner, layout, records
from covey.learn.config import Reward, TrainingConfig
from covey.learn.grounds import FIRST_WORLD_SEED, PLACES, Ground, Grounds
from covey.scenario.schema import Faults, Lidar
from covey.sim.lanes import WIDTH, fill, gather, lesser, store, where
from covey.sim.noise import streams, uniform
from covey.sim.simulator import Simulator

_NEAREST_GOAL, _FARTHEST_GOAL = 0.6, 4.5
# Making a world takes as long as a hundred steps, so one is replaced this often at most.
# Each lasts for at least four turns.
_RENEWAL = 100
_DISTINCT_WORLDS = 96

ROW = layout(goal=(float, 2), distance=float, turn=float, age=int, stream="u8")
REWARD = layout(**dict.fromkeys(Reward.model_fields, float))


class Step(NamedTuple):
    """What followed one action of each robot. `reached` is the observation before any reset."""

    reached: Array
    reward: Array
    arrived: Array
    crashed: Array
    ended: Array


def blank_policy(config: TrainingConfig, robot: Record) -> Policy:
    """Return the inputs and limits of an actor that has no weights yet."""
    limits = float(robot["max_speed"]), config.max_turn
    if config.task == "paper":
        # Its arena is mostly open floor, whose constant inputs would drown the goal's bearing.
        shift = np.array([1.0] * SECTORS + [GOAL_HORIZON, 0.0, 0.0, 0.0], np.float32)
        return Policy((), (), shift, np.ones(SIZE, np.float32), *limits, 0.3)
    # Near ranges matter most, so they are centred and spread; the rest is brought to about +-1.
    shift = np.array([0.25] * SECTORS + [1.5, 0.0, 0.13, 0.0], np.float32)
    scale = np.array([4.0] * SECTORS + [1.0, 1.0, 6.0, 1.0], np.float32)
    return Policy((), (), shift, scale, *limits, 0.2)


def reward_weights(config: TrainingConfig) -> Records:
    """Return the configuration's reward as an array of one `REWARD`."""
    return np.array([tuple(config.reward.model_dump().values())], REWARD)


@inner
def earned(
    weights: Record,
    progress: float,
    swerve: float,
    throttle: float,
    clearance: float,
    overruled: float,
    arrived: bool,
    crashed: bool,
) -> float:
    """Return the reward for a step, simulated or real. `throttle` is a share of top speed."""
    return float(
        weights.progress * progress
        + weights.arrival * arrived
        - weights.contact * crashed
        - weights.crowding * max(1 - clearance / weights.comfort, 0.0) ** 2
        - weights.swerving * swerve**2
        - weights.idling * max(1 - 2 * throttle, 0.0)
        - weights.intervention * overruled
    )


class AvoidTask:
    """`worlds * config.robots` rows, reset as their episodes end. `observations` is (rows, 28).

    `actor` gives the period and the limits of the actions.
    """

    def __init__(
        self,
        config: TrainingConfig,
        robot: Record,
        actor: Policy,
        worlds: int,
        seed: tuple[int, ...],
        beams: int = 360,
    ) -> None:
        self._config, self._robot, self._actor = config, np.array([robot]), actor
        self._weights, self._grounds = reward_weights(config), Grounds(config, robot)
        self._substeps = max(round(actor.period / 0.05), 1)
        lidar = Lidar(beams=beams).model_copy(update={"rate": 1 / actor.period})
        dt, shape = actor.period / self._substeps, (worlds, config.robots)
        self.simulator = Simulator(robot, lidar, Faults(), *shape, dt, config.reward.comfort)
        self._first_seed = int(np.random.default_rng(seed).integers(FIRST_WORLD_SEED, 2**62))
        self.rows, self._state = worlds * config.robots, records(shape, ROW)
        self._state["stream"] = streams(self._first_seed, 1, self.rows).reshape(shape)
        self._places, self._commands = np.zeros((worlds, PLACES, 2)), np.zeros((*shape, 2))
        self._steps, self._shown = 0, np.arange(worlds) * min(worlds, _DISTINCT_WORLDS) // worlds
        self.observations = np.empty((self.rows, SIZE), np.float32)
        self._sectors = _sector_beams(beams)
        self._load_all()
        self.restart()

    def restart(self) -> None:
        """Begin a new episode, somewhere else, for every robot."""
        self._start_afresh(*np.ones((2, *self._state.shape), bool))

    def close(self) -> None:
        """Free whatever the task holds outside this process."""

    def step(self, actions: Array) -> Step:
        """Apply `actions` (rows, 2) in [-1, 1] for one period."""
        shape, actor = self._state.shape, self._actor
        self._commands = to_command(actions, actor.max_speed, actor.max_turn).reshape(*shape, 2)
        _limit(self._robot, self._commands.reshape(-1, 2))
        self._advance()
        self._steps += 1
        step = Step(
            self._observe(np.ones(self.rows, bool), np.empty_like(self.observations)),
            np.empty(self.rows),
            *np.empty((3, self.rows), bool),
        )
        self._judge(step)
        ended, lost = step.ended.reshape(shape), self._misplaced(step).reshape(shape)
        if self._steps % _RENEWAL == 0 and (world := self._renew()) is not None:
            ended[world] = lost[world] = True
        self.observations = step.reached
        if ended.any():
            self._start_afresh(ended, lost)
        return step

    def _advance(self) -> None:
        self.simulator.step(self._commands, self._substeps)

    def _judge(self, step: Step) -> None:
        rows, bases = self._state.reshape(-1), self.simulator.bases.reshape(-1)
        patience = round(PATIENCE / self._actor.period)
        _judge(self._weights, rows, bases, patience, self._actor.max_speed, *step)

    def _misplaced(self, step: Step) -> Array:
        """Return which robots start their next episode elsewhere."""
        return step.ended & ~step.arrived

    def _draw_episodes(self, ended: Array, lost: Array) -> None:
        _draw_episodes(self._state, self.simulator.bases, self._places, ended, lost)

    def _sense(self, placed: Array) -> None:
        self.simulator.sense(placed)

    def _start_afresh(self, ended: Array, lost: Array) -> None:
        self._draw_episodes(ended, lost)
        self._commands[lost] = 0
        self._sense(lost)
        self.observations = self._observe(ended.ravel(), self.observations.copy())

    def _observe(self, wanted: Array, observations: Array) -> Array:
        ranges = self.simulator.ranges.reshape(self.rows, -1)
        bases, rows = self.simulator.bases.reshape(-1), self._state.reshape(-1)
        _observe(
            bases, ranges, self._sectors, rows, self._commands.reshape(-1, 2), wanted, observations
        )
        return observations

    def _ground(self, number: int) -> Ground:
        return self._grounds.make(self._first_seed % 997 + number, self._first_seed + number)

    def _load(self, world: int, ground: Ground) -> None:
        self._places[world] = ground.places
        seed = self._first_seed + world + self._steps * len(self._places)
        self.simulator.load(world, ground.bodies, np.zeros((0, 3)), seed)

    def _load_all(self) -> None:
        numbers, firsts, copies = np.unique(self._shown, return_index=True, return_inverse=True)
        for number, world in zip(numbers.tolist(), firsts.tolist(), strict=True):
            self._load(world, self._ground(number))
        self._places = self._places[firsts[copies]]
        self.simulator.repeat(firsts[copies], self._first_seed)

    def _renew(self) -> int | None:
        """Replace the world whose turn it is, and return its index."""
        world = (self._steps // _RENEWAL - 1) % max(len(self._places), 4)
        if world >= len(self._places):
            return None
        self._shown[world] = self._shown.max() + 1
        self._load(world, self._ground(int(self._shown[world])))
        return world

    def state(self) -> dict[str, Array]:
        """Return all that `restore` needs. Worlds are kept by their numbers."""
        return self.simulator.state() | {
            "rows": self._state,
            "shown": self._shown,
            "steps": np.array(self._steps),
            "observations": self.observations,
        }

    def restore(self, state: dict[str, Array]) -> None:
        """Undo `state`."""
        self._state[...], self._shown[...] = state["rows"], state["shown"]
        self._steps, self.observations = int(state["steps"]), state["observations"]
        self._load_all()
        self.simulator.restore(state)


def _sector_beams(beams: int) -> Array:
    """Return a column of beams for each sector; one that has fewer repeats them."""
    sectors = np.array([sector_of(k * math.tau / beams) for k in range(beams)])
    most = np.bincount(sectors).max()
    columns = [np.resize(np.flatnonzero(sectors == sector), most) for sector in range(SECTORS)]
    return np.column_stack(columns).astype(np.uint16)


@compiled
def _limit(robots: Records, commands: Array) -> None:
    for row in range(len(commands)):
        v, w = within_limits(robots[0], commands[row, 0], commands[row, 1])
        commands[row, 0], commands[row, 1] = v, w


@inner
def _observe(
    bases: Records,
    ranges: Array,
    sectors: Array,
    rows: Records,
    commands: Array,
    wanted: Array,
    out: Array,
) -> None:
    for k in range(len(bases)):
        if wanted[k]:
            base, observation = bases[k], out[k]
            dx, dy = rows[k].goal[0] - base.x, rows[k].goal[1] - base.y
            begin(observation, dx, dy, base.yaw, commands[k, 0], commands[k, 1])
            for first in (0, SECTORS - WIDTH):
                least = fill(1.0)
                for n in range(len(sectors)):
                    share = gather(ranges[k], sectors[n], first) * (1 / RANGE_SCALE)
                    least = lesser(least, where(share > 0, share, 1.0))
                store(observation, first, least)


@inner
def _judge(
    weights: Records,
    rows: Records,
    bases: Records,
    patience: int,
    top_speed: float,
    reached: Array,
    reward: Array,
    arrived: Array,
    crashed: Array,
    ended: Array,
) -> None:
    for k in range(len(rows)):
        row, base, turn = rows[k], bases[k], reached[k, SIZE - 1]
        distance = norm(row.goal[0] - base.x, row.goal[1] - base.y)
        crashed[k] = base.clearance <= 0
        arrived[k] = distance < GOAL_RADIUS and not crashed[k]
        throttle = reached[k, SIZE - 2] / top_speed
        progress, swerve = row.distance - distance, turn - row.turn
        reward[k] = earned(
            weights[0], progress, swerve, throttle, base.clearance, 0.0, arrived[k], crashed[k]
        )
        row.distance, row.turn, row.age = distance, turn, row.age + 1
        ended[k] = arrived[k] or crashed[k] or row.age >= patience


@compiled
def place(base: Record, row: Record, x: float, y: float, yaw: float) -> None:
    """Put a robot at rest at a pose."""
    base.x, base.y, base.yaw, base.v, base.w = x, y, yaw, 0.0, 0.0
    base.next_scan = row.turn = 0.0


@compiled
def aim(base: Record, row: Record, x: float, y: float) -> None:
    """Begin an episode with a goal."""
    row.goal[0], row.goal[1], row.age = x, y, 0
    row.distance = norm(x - base.x, y - base.y)


@inner
def _draw_episodes(
    states: Records, teams: Records, places: Array, ended: Array, lost: Array
) -> None:
    for world in range(len(states)):
        team = teams[world]
        for i in range(len(team)):
            row, base, x, y = states[world, i], team[i], 0.0, 0.0
            if lost[world, i]:
                first = int(uniform(row) * PLACES)
                for n in range(first, first + PLACES):
                    x, y, apart = places[world, n % PLACES, 0], places[world, n % PLACES, 1], 1.0
                    for k in range(len(team)):
                        apart = min(apart, norm(team[k].x - x, team[k].y - y))
                    if apart > 0.6:
                        break
                place(base, row, x, y, (uniform(row) - 0.5) * math.tau)
            if ended[world, i]:
                first = int(uniform(row) * PLACES)
                limit = 2 * _NEAREST_GOAL + uniform(row) * (_FARTHEST_GOAL - 2 * _NEAREST_GOAL)
                for n in range(first, first + PLACES):
                    x, y = places[world, n % PLACES, 0], places[world, n % PLACES, 1]
                    if _NEAREST_GOAL < norm(x - base.x, y - base.y) < limit:
                        break
                aim(base, row, x, y)
