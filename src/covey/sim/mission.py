"""Runs one mission in this process."""

import math
from collections.abc import Callable

import numpy as np

from covey.control.policy import Actor
from covey.control.signals import Sensed, nothing_sensed
from covey.control.state import initial_state
from covey.control.tick import tick
from covey.jit import Array, Records, compiled
from covey.report.recording import Recording
from covey.scenario.fleet import Scenario
from covey.sim.stage import Stage


class Mission:
    """The controllers of a fleet, closed around a `Stage`."""

    def __init__(self, scenario: Scenario, actor: Actor, stack: str, seed: int) -> None:
        file, count = scenario.file, len(scenario.names)
        self.stage, self._stack = Stage(scenario, seed), stack
        self.params = scenario.params(actor, stack)
        self.state = initial_state(range(count))
        own = nothing_sensed(count, 0, 0).own
        own["pose_age"], own["exact"] = 0, not scenario.drifts
        own["beams"], own["angle_step"] = file.lidar.beams, math.tau / file.lidar.beams
        ranges, ages = self.stage.simulator.ranges[0], np.zeros((count, count))
        self.sensed = Sensed(own, ranges, self.stage.radio.heard, ages)
        self.steps = 0
        self._send_every = scenario.ticks_per_message

    @property
    def time(self) -> float:
        """Simulated seconds so far."""
        return self.stage.time

    def sense(self) -> Sensed:
        """Return what each robot senses now. The arrays are reused by the next step."""
        stage, sensed = self.stage, self.sensed
        stage.radio.deliver(self.time)
        read_sensors(stage.bases, self.time, sensed.own)
        np.subtract(self.time, stage.radio.arrived, out=sensed.ages)
        return sensed

    def step(self) -> None:
        """Run one control period."""
        self.act(*tick(self.params, self.state, self.sense())[1:])

    def act(self, command: Array, trace: Records) -> None:
        """Carry out a tick's results. The referee watches until the mission has an outcome."""
        stage = self.stage
        if not stage.referee.outcome:
            stage.watch(trace)
        if self.steps % self._send_every == 0:
            stage.radio.send(self.time, trace["message"])
        stage.step(command)
        self.steps += 1

    def run(self, progress: Callable[[float], None] = lambda _time: None) -> Recording:
        """Run to the end, telling `progress` the simulated time now and then."""
        while not self.stage.referee.outcome:
            self.step()
            if self.steps % 100 == 0:
                progress(self.time)
        return self.stage.recording(stack=self._stack, backend="sim")


@compiled
def read_sensors(bases: Records, time: float, owns: Records) -> None:
    """Bring each robot's `OWN` up to date from its `BASE`."""
    for i in range(len(bases)):
        base, own = bases[i], owns[i]
        own.time, own.scans, own.scan_age = time, base.scans, time - base.scan_time
        for axis in range(3):
            own.pose[axis], own.scan_pose[axis] = base.believed[axis], base.scan_pose[axis]
