"""When a scenario's robots are lost or cut off."""

import math

import numpy as np

from covey.jit import Array
from covey.scenario.fleet import Scenario
from covey.scenario.schema import Spell


class Casualties:
    """False if the scenario has none. Whatever is left to chance is drawn once."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self._names, self._random = scenario.names, np.random.default_rng([seed, 6])
        faults = scenario.file.faults
        self._lost, self._cut = (
            [*map(self._drawn, kind)] for kind in (faults.lost, faults.cut_off)
        )

    def _drawn(self, spell: Spell) -> tuple[float, float, Array]:
        robots = np.isin(self._names, spell.robots or self._random.choice(self._names, 1))
        start = self._random.uniform(*spell.at)
        return start, start + (spell.lasts or math.inf), robots

    def __bool__(self) -> bool:
        return bool(self._lost or self._cut)

    def down(self, time: float) -> Array:
        """Return which robots have no power."""
        spells = [robots for start, end, robots in self._lost if start <= time < end]
        return np.any([np.zeros(len(self._names), bool), *spells], 0)

    def sides(self, time: float) -> Array:
        """Return a number for each robot. Those with the same one can hear each other."""
        sides = np.zeros(len(self._names), int)
        for k, (start, end, robots) in enumerate(self._cut):
            sides += (robots & (start <= time < end)) << k
        return np.where(self.down(time), -1 - np.arange(len(sides)), sides)

    def written_off(self, time: float) -> Array:
        """Return whom a mission may end without: the lost, and those cut off for good."""
        gone = self.down(time)
        for start, end, robots in self._cut:
            gone |= robots & (start <= time and end == math.inf)
        return gone
