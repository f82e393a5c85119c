"""The links between simulated robots, with their delay, loss and outages."""

import math
from collections import deque

import numpy as np

from covey.control.signals import MESSAGE, as_floats
from covey.jit import Array, Records, records
from covey.scenario.fleet import Scenario


class Radio:
    """Carries one fleet's messages. `heard[i, j]` is what robot i last got from robot j."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        count, self._faults = len(scenario.names), scenario.file.faults
        self.heard = records((count, count), MESSAGE)
        self.arrived = np.full((count, count), -np.inf)
        self._links = scenario.hears & ~np.isin(scenario.names, self._faults.silent)
        self._random = np.random.default_rng([seed, 3])
        angles = self._random.uniform(0, math.tau, count)
        self._errors = self._faults.report_error * np.array([np.cos(angles), np.sin(angles)])
        self._in_flight: deque[tuple[float, Array, Array]] = deque()

    def send(self, time: float, messages: Records, senders: Array | bool = True) -> None:
        """Transmit a `MESSAGE` from each robot, or from those marked in `senders`."""
        faults = self._faults
        if any(start <= time < start + length for start, length in faults.radio_outages):
            return
        links = self._links & senders
        if faults.radio_loss:
            links &= self._random.random(links.shape) >= faults.radio_loss
        if faults.report_error:
            messages = messages.copy()
            for axis, error in zip("xy", self._errors, strict=True):
                messages[axis] += error
                messages["anchor"][axis][0] += error[0]
        self._in_flight.append((time + faults.radio_delay, links, as_floats(messages).copy()))

    def deliver(self, time: float) -> None:
        """Hand over all that is due by `time`."""
        while self._in_flight and self._in_flight[0][0] <= time + 1e-9:
            due, links, values = self._in_flight.popleft()
            np.copyto(as_floats(self.heard), values, where=links[..., None])
            self.arrived[links] = due
