"""The links between simulated robots, with their delay, loss and outages."""

import math
from collections import deque

import numpy as np

from covey.control.signals import MESSAGE, as_floats
from covey.jit import Array, Records, records
from covey.scenario.fleet import Scenario
from covey.sim.casualties import Casualties


class Radio:
    """Carries one fleet's messages. `heard[i, j]` is what robot i last got from robot j."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        count, self._faults = len(scenario.names), scenario.file.faults
        self.heard = records((count, count), MESSAGE)
        self.arrived = np.full((count, count), -np.inf)
        self.casualties, self.delivered = Casualties(scenario, seed), 0
        self._links = np.array(
            np.nonzero(scenario.hears & ~np.isin(scenario.names, self._faults.silent))
        )
        self._values = as_floats(self.heard)
        self._random = np.random.default_rng([seed, 3])
        angles = self._random.uniform(0, math.tau, count)
        self._errors = self._faults.report_error * np.array([np.cos(angles), np.sin(angles)])
        self._in_flight: deque[tuple[float, Array, Array]] = deque()

    def send(self, time: float, messages: Records, sender: int | None = None) -> None:
        """Transmit a `MESSAGE` from each robot, or only from `sender`."""
        faults, links = self._faults, self._links
        if any(start <= time < start + length for start, length in faults.radio_outages):
            return
        if sender is not None:
            links = links[:, links[1] == sender]
        if self.casualties:
            sides = self.casualties.sides(time)
            links = links[:, sides[links[0]] == sides[links[1]]]
        if faults.radio_loss:
            links = links[:, self._random.random(links.shape[1]) >= faults.radio_loss]
        if faults.report_error:
            messages = messages.copy()
            leaders = messages["anchor"]["leader"] == np.arange(len(messages))
            for axis, error in zip("xy", self._errors, strict=True):
                messages[axis] += error
                messages["anchor"][axis] += error * leaders
        self._in_flight.append((time + faults.radio_delay, links, as_floats(messages).copy()))

    def deliver(self, time: float) -> None:
        """Hand over all that is due by `time`."""
        while self._in_flight and self._in_flight[0][0] <= time + 1e-9:
            due, (receivers, senders), values = self._in_flight.popleft()
            self._values[receivers, senders] = values[senders]
            self.arrived[receivers, senders] = due
            self.delivered += len(senders)
