"""The worlds that a task is set in: generated ones, and the user's own."""

import math
from typing import NamedTuple

import numpy as np

from covey.errors import InputError
from covey.jit import Array, Record
from covey.learn.config import TrainingConfig
from covey.scenario.fleet import Scenario, load_scenario, resolve
from covey.scenario.scenery import Body
from covey.scenario.schema import Generate, World
from covey.scenario.world import build_world
from covey.sim.floor import reachable_floor

# Worlds for learning have seeds from here up, so that none is ever a world of an evaluation.
FIRST_WORLD_SEED = 2**32
PLACES = 512
# Where generated worlds have their obstacles, and a way into that from the start.
_FIELD = (0.0, -4.4, 10.6, 3.2)


class Ground(NamedTuple):
    """A world, and `PLACES` points in it at which a robot can turn on the spot."""

    scenario: Scenario
    bodies: tuple[Body, ...]
    places: Array


class Grounds:
    """Deals out a configuration's families and scenarios in turn."""

    def __init__(self, config: TrainingConfig, robot: Record) -> None:
        frame = load_scenario("clutter")
        worlds = [World(generate=Generate(family=family)) for family in config.families]
        files = [frame.file.model_copy(update={"world": world}) for world in worlds]
        self._scenarios = [resolve(file, frame.path, robot) for file in files]
        self._scenarios += [load_scenario(name) for name in config.scenarios]
        self._generated, self._room = (
            len(files),
            0.03 + math.hypot(robot["back"], robot["wheel_side"]),
        )
        self._fixed: dict[int, tuple[tuple[Body, ...], Array]] = {}

    def __len__(self) -> int:
        return len(self._scenarios)

    def make(self, turn: int, seed: int) -> Ground:
        """Return the world whose turn it is."""
        turn %= len(self._scenarios)
        scenario = self._scenarios[turn]
        bodies, points = self._fixed.get(turn) or self._build(turn, seed)
        if not scenario.file.world.generate:
            self._fixed[turn] = bodies, points
        return Ground(scenario, bodies, np.random.default_rng(seed).choice(points, PLACES))

    def _build(self, turn: int, seed: int) -> tuple[tuple[Body, ...], Array]:
        scenario = self._scenarios[turn]
        bodies = build_world(scenario, seed).bodies
        bounds = _FIELD if turn < self._generated else None
        # A robot passes through gaps in which it could not turn.
        passable = reachable_floor(bodies, scenario.starts[0, :2], 0.15, bounds)
        points = passable.with_room(bodies, self._room).points()
        if len(points) < 100:
            raise InputError(f"{scenario.path}: world: less than 1 m² of floor around the leader")
        return bodies, points
