"""A scenario set up in the simulator, for controllers in this process or over ROS."""

from typing import Any

import numpy as np

from covey.errors import InputError
from covey.jit import Array, Records
from covey.report.recording import Recording
from covey.scenario.fleet import Scenario
from covey.scenario.world import build_world
from covey.sim.radio import Radio
from covey.sim.referee import Referee
from covey.sim.simulator import Simulator


class Stage:
    """One world with its robots at their starts, their radio and a referee."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        file, names = scenario.file, scenario.names
        self.scenery, self._seed = build_world(scenario, seed), seed
        dt = 1 / file.control.rate
        self.simulator = Simulator(scenario.robot, file.lidar, file.faults, 1, len(names), dt)
        self.simulator.load(0, self.scenery.bodies, scenario.starts, seed)
        self.simulator.sense()
        self.bases = self.simulator.bases[0]
        bodies = self.simulator.listed[0]
        for k in (self.bases["clearance"] <= 0).nonzero()[0]:
            nearest = self.bases["nearest"][k]
            other = bodies[nearest].name if nearest >= 0 else names[-1 - nearest]
            raise InputError(f"{scenario.path}: robots[{k}].start: {names[k]} touches {other}")
        self.radio = Radio(scenario, seed)
        self.referee = Referee(scenario, bodies)
        # Robots whose controllers have died. Whoever runs the controllers keeps it up to date.
        self.dead, self._steps = np.zeros(len(names), bool), 0

    @property
    def time(self) -> float:
        """Simulated seconds so far."""
        return self._steps * self.simulator.dt

    def watch(self, traces: Records) -> None:
        """Show the referee the present moment."""
        down = gone = self.dead
        if casualties := self.radio.casualties:
            down, gone = down | casualties.down(self.time), down | casualties.written_off(self.time)
        self.referee.watch(self.bases, traces, down, gone)

    def step(self, commands: Array) -> None:
        """Drive for one period. A robot that is lost has no power."""
        if casualties := self.radio.casualties:
            commands = commands * ~casualties.down(self.time)[:, None]
        self.simulator.step(commands[None])
        self._steps += 1

    def recording(self, **about: Any) -> Recording:
        """Return the mission so far, with `about` added to its result."""
        about |= {"seed": self._seed, "notes": list(self.scenery.notes)}
        return self.referee.recording(self.simulator.bodies[0], about)
