"""The avoidance task for Gymnasium."""

import math
from pathlib import Path
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from covey.control.observation import GOAL_HORIZON, SECTORS
from covey.jit import Array
from covey.learn.config import load_config
from covey.learn.task import AvoidTask, blank_policy
from covey.learn.validation import TASKS
from covey.scenario.profiles import load_profile
from covey.scenario.schema import Lidar
from covey.scenario.yaml_file import validate


class AvoidVectorEnv(VectorEnv[Array, Array, Array]):
    """`num_envs` robots, `robots` to a world, stepped by compiled code.

    An episode that ends is replaced in the same step; its last observation is in `final_obs`.
    """

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": AutoresetMode.SAME_STEP}  # type: ignore[misc]

    def __init__(
        self, num_envs: int = 1, beams: int = 360, robots: int = 1, config: str | Path | None = None
    ) -> None:
        self._config = load_config(config, (f"robots={robots}",))
        self._beams = validate({"beams": beams}, Lidar, "covey/Avoid-v0").beams
        if num_envs < 1 or num_envs % robots:
            raise ValueError(f"num_envs should be a positive multiple of robots, {robots}")
        self._robot = load_profile(self._config.model)
        self.actor = blank_policy(self._config, self._robot)
        self.num_envs, self._task = num_envs, None
        limits = [GOAL_HORIZON, math.pi, self.actor.max_speed, self.actor.max_turn]
        low = np.array([0] * (SECTORS + 1) + [-math.pi, 0, -self.actor.max_turn], np.float32)
        self.single_observation_space = Box(low, np.array([1] * SECTORS + limits, np.float32))
        self.single_action_space = Box(-1, 1, (2,), np.float32)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    _task: AvoidTask | None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Start every episode again. A seed also chooses new worlds."""
        super().reset(seed=seed)
        if self._task and seed is None:
            self._task.restart()
        else:
            config, drawn = self._config, (int(self.np_random.integers(2**62)), 3)
            worlds = self.num_envs // config.robots
            self._task = TASKS[config.task](
                config, self._robot, self.actor, worlds, drawn, self._beams
            )
        return self._task.observations, {}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """Drive each robot for one period."""
        if not self._task:
            raise gymnasium.error.ResetNeeded("call reset before step")
        actions = np.asarray(actions, float)
        if actions.shape != (self.num_envs, 2) or not math.isfinite(actions.sum()):
            raise ValueError(f"actions should be finite, with the shape ({self.num_envs}, 2)")
        step = self._task.step(actions.clip(-1, 1))
        terminated, ended = step.arrived | step.crashed, step.ended
        info: dict[str, Any] = {}
        if ended.any():
            outcome = {"is_success": step.arrived, "crashed": step.crashed}
            outcome |= {f"_{key}": ended for key in outcome}
            info = {"final_obs": step.reached, "final_info": outcome}
            info |= {f"_{key}": ended for key in info}
        return self._task.observations, step.reward, terminated, ended & ~terminated, info


class AvoidEnv(gymnasium.Env[Array, Array]):
    """One robot. Actions in [-1, 1] are speed, from none to all, and turn rate."""

    metadata: ClassVar[dict[str, Any]] = {"render_modes": []}  # type: ignore[misc]

    def __init__(self, beams: int = 360, config: str | Path | None = None) -> None:
        self._one = AvoidVectorEnv(1, beams, 1, config)
        self.actor, self.action_space = self._one.actor, self._one.single_action_space
        self.observation_space = self._one.single_observation_space
        self._next: Array | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Start an episode."""
        super().reset(seed=seed)
        ready, self._next = self._next, None
        return (self._one.reset(seed=seed)[0] if ready is None or seed is not None else ready)[
            0
        ], {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """Drive for one period."""
        seen, reward, terminated, truncated, info = self._one.step(np.asarray(action)[None])
        self._next, outcome = seen if info else None, {}
        if info:
            seen = info["final_obs"]
            outcome = {key: bool(info["final_info"][key][0]) for key in ("is_success", "crashed")}
        return seen[0], float(reward[0]), bool(terminated[0]), bool(truncated[0]), outcome
