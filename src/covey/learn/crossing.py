"""Success as the paper's stack meets it: one robot crossing `clutter`, in many worlds at once."""

import math
from collections.abc import Sequence

import numpy as np

from covey.control.policy import Actor
from covey.control.signals import nothing_sensed
from covey.control.state import initial_state
from covey.control.tick import tick
from covey.scenario.fleet import load_scenario
from covey.scenario.world import placed_bodies
from covey.sim.mission import read_sensors
from covey.sim.simulator import Simulator

ALONE = ("robots=[{name: tb3_0, start: [0, 0, 0]}]",)


class Crossing:
    """The missions of `covey eval clutter --stack paper` with one robot, one for each seed."""

    def __init__(self, seeds: Sequence[int]) -> None:
        self._scenario = load_scenario("clutter", ALONE)
        self._worlds = [(placed_bodies(self._scenario, seed), seed) for seed in seeds]

    def success(
        self, actor: Actor, share: slice = slice(None), give_up_below: float = 0.0
    ) -> float:
        """Return the share of missions that arrive, of all or of a slice of them.

        It is only a lower bound once it cannot reach `give_up_below`.
        """
        scenario, file, worlds = self._scenario, self._scenario.file, self._worlds[share]
        dt, count = 1 / file.control.rate, len(worlds)
        simulator = Simulator(scenario.robot, file.lidar, file.faults, count, 1, dt)
        for world, (bodies, seed) in enumerate(worlds):
            simulator.load(world, bodies, scenario.starts, seed)
        simulator.sense()
        params, state = scenario.params(actor, "paper"), initial_state([0] * count)
        sensed = nothing_sensed(count, 1, 0)._replace(ranges=simulator.ranges[:, 0])
        own, bases = sensed.own, simulator.bases[:, 0]
        own["pose_age"], own["exact"], own["beams"] = 0, True, file.lidar.beams
        own["angle_step"] = math.tau / file.lidar.beams
        (x, y), arrived, running = file.mission.waypoints[0], 0, np.ones(count, bool)
        for step in range(round(file.mission.timeout / dt)):
            running &= bases["clearance"] > 0
            there = running & (np.hypot(bases["x"] - x, bases["y"] - y) < file.mission.tolerance)
            arrived, running = arrived + int(there.sum()), running & ~there
            if not running.any() or arrived + running.sum() < give_up_below * count:
                break
            # A finished mission rests, and costs nothing more.
            own["hold"], bases["next_scan"][~running] = ~running, math.inf
            read_sensors(bases, step * dt, own)
            simulator.step(tick(params, state, sensed)[1][:, None])
        return arrived / count
