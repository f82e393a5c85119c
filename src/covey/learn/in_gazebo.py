"""The tasks with Gazebo's physics and lidar, in lock-step.

The built-in simulator follows Gazebo's poses, to measure clearance for the reward and to give the
first scan of a robot that has just been put somewhere else.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from covey.control.policy import Policy
from covey.gazebo.lockstep import LockStep
from covey.jit import Array, Record
from covey.learn.arena import ArenaTask
from covey.learn.config import TrainingConfig
from covey.learn.grounds import Ground
from covey.learn.task import AvoidTask
from covey.scenario.schema import Robot

# Solid bodies never quite reach a clearance of zero.
_TOUCH = 0.005


class GazeboTask(AvoidTask):
    """One world, in a server of its own."""

    def __init__(
        self,
        config: TrainingConfig,
        robot: Record,
        actor: Policy,
        seed: tuple[int, ...],
        folder: Path,
    ) -> None:
        self._gazebo: LockStep | None = None
        super().__init__(config, robot, actor, 1, seed)
        scenario, bases = self._ground(0).scenario, self.simulator.bases[0]
        starts = np.column_stack([bases["x"], bases["y"], bases["yaw"]])
        robots = [Robot(name=f"tb3_{k}", start=pose) for k, pose in enumerate(starts.tolist())]
        lidar = scenario.file.lidar.model_copy(update={"rate": 1 / actor.period, "beams": 360})
        file = scenario.file.model_copy(update={"robots": robots, "lidar": lidar})
        names = tuple(member.name for member in robots)
        scenario = replace(scenario, file=file, robot=robot, names=names, starts=starts)
        self._gazebo = LockStep(scenario, self._first_seed, folder)
        self._gazebo.reset()

    def _load(self, world: int, ground: Ground) -> None:
        still = tuple(replace(body, speed=0.0) for body in ground.bodies if not body.appears_within)
        super()._load(world, ground._replace(bodies=still))

    def _advance(self) -> None:
        assert self._gazebo
        self._gazebo.step(self._commands[0], self._actor.period)
        bases, ranges = self.simulator.bases[0], self._gazebo.ranges
        bases["x"], bases["y"], bases["yaw"] = self._gazebo.poses.T
        self.simulator.sense()
        bases["clearance"] = (bases["clearance"] - _TOUCH).clip(0)
        self.simulator.ranges[0] = np.where(np.isfinite(ranges), ranges, 0)

    def _sense(self, placed: Array) -> None:
        super()._sense(placed)
        for k in np.flatnonzero(placed).tolist() if self._gazebo else ():
            assert self._gazebo
            self._gazebo.place(k, *self.simulator.bases[0][["x", "y", "yaw"]][k].tolist())

    def _renew(self) -> None:
        return None

    def close(self) -> None:
        """End the server."""
        if self._gazebo:
            self._gazebo.close()


class GazeboArena(GazeboTask, ArenaTask):
    """The paper's task there."""


GAZEBO_TASKS = {"avoid": GazeboTask, "paper": GazeboArena}
