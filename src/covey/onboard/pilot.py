"""One robot's tick, with its inputs as flat numbers that can be recorded and played again."""

import numpy as np

from covey.control.correction import corrected
from covey.control.course import change_course
from covey.control.policy import Actor
from covey.control.signals import OWN, as_floats, nothing_sensed
from covey.control.state import initial_state
from covey.control.tick import tick
from covey.jit import Array, Records
from covey.scenario.fleet import Scenario


class Pilot:
    """Fill in `sensed`, then call `step`."""

    def __init__(self, scenario: Scenario, name: str, actor: Actor, stack: str) -> None:
        self.index = scenario.names.index(name)
        self.params = scenario.params(actor, stack)
        self.sensed = nothing_sensed(1, len(scenario.names), 0)
        # Compile now, so that no tick with a moving robot waits for it.
        tick(self.params, initial_state([self.index]), self.sensed)
        self.state = initial_state([self.index])
        corrected(self.state["correction"][0], np.zeros(3))
        actor(self.state["observation"].copy())
        self._course, self._scans = np.zeros((0, 2)), 0

    @property
    def waypoints(self) -> Array:
        """The leader's waypoints that are still ahead."""
        if len(self._course):
            return self._course
        settings = self.params.settings[0]
        return np.array(settings["waypoints"][self.state["leg"][0] : settings["legs"]])

    def set_scan(self, ranges: Array) -> None:
        """Store the beams of a new scan."""
        self.sensed = self.sensed._replace(ranges=np.array([ranges], np.float32))
        self.sensed.own["beams"] = len(ranges)

    def set_course(self, waypoints: Array) -> None:
        """Send the leader along `waypoints` (n, 2) from the next step on."""
        self._course = waypoints

    def step(self) -> tuple[Array, Records]:
        """Return the command (v, w), and the `TRACE` as an array of one."""
        if len(self._course):
            change_course(
                self.params.settings, self.state, self.sensed.own["pose"][0], self._course
            )
            self._course = np.zeros((0, 2))
        self._scans = self.sensed.own["scans"][0]
        _, command, trace = tick(self.params, self.state, self.sensed)
        return command[0], trace

    def inputs(self) -> Array:
        """Return all that the next `step` will read. Beams are left out unless they are new."""
        own, ranges, heard, ages = self.sensed
        fresh = ranges[0] if own["scans"][0] != self._scans else ()
        values = [np.ravel(own[name]) for name in OWN.names or ()]
        course = (len(self._course), *self._course.ravel())
        return np.concatenate([*values, ages[0], as_floats(heard).ravel(), course, fresh])

    def restore(self, inputs: Array) -> None:
        """Undo `inputs`."""
        own, _, heard, ages = self.sensed
        for target in (*(own[name] for name in OWN.names or ()), ages, as_floats(heard)):
            target[...] = inputs[: target.size].reshape(target.shape)
            inputs = inputs[target.size :]
        end = 1 + 2 * int(inputs[0])
        self._course = inputs[1:end].reshape(-1, 2)
        if own["scans"][0] != self._scans:
            self.set_scan(inputs[end:])
