"""Train Stable-Baselines3 on covey/Avoid-v0, and save a policy that covey can drive with.

pip install stable-baselines3
python examples/stable_baselines.py td3.npz
covey run clutter --stack paper --policy td3.npz
"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3 import DDPG, TD3
from stable_baselines3.common.noise import NormalActionNoise
from stable_baselines3.common.vec_env import VecEnv

import covey.envs  # noqa: F401
from covey.control.policy import Policy
from covey.scenario.policy_file import save_policy


class Robots(VecEnv):
    """Gymnasium's vector interface as Stable-Baselines3's, with inputs scaled to about +-1."""

    def __init__(self, count: int, robots: int = 4) -> None:
        self.env = gymnasium.make_vec("covey/Avoid-v0", num_envs=count, robots=robots)
        self.actor: Policy = self.env.unwrapped.actor
        scaled = gymnasium.spaces.Box(-10, 10, self.env.single_observation_space.shape)
        super().__init__(count, scaled, self.env.single_action_space)

    def _scaled(self, observations: np.ndarray) -> np.ndarray:
        return (observations - self.actor.shift) * self.actor.scale

    def reset(self) -> np.ndarray:
        return self._scaled(self.env.reset(seed=self._seeds[0])[0])

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observations, rewards, terminated, truncated, info = self.env.step(self._actions)
        infos = [{"TimeLimit.truncated": flag} for flag in truncated]
        for k in np.flatnonzero(terminated | truncated):
            infos[k]["terminal_observation"] = self._scaled(info["final_obs"][k])
        return self._scaled(observations), rewards, terminated | truncated, infos

    def get_attr(self, *_: Any) -> list[None]:
        return [None] * self.num_envs

    def env_is_wrapped(self, *_: Any) -> list[bool]:
        return [False] * self.num_envs

    close = set_attr = env_method = get_attr


def make_model(name: str = "td3", seed: int = 0) -> TD3:
    """Return TD3 or DDPG with covey's actor."""
    algorithm, rate = {"td3": (TD3, 1e-3), "ddpg": (DDPG, 6e-4)}[name]
    settings = {
        "learning_rate": rate,
        "learning_starts": 2400,
        "batch_size": 256,
        "gradient_steps": 2,
        "tau": 0.05,
        "gamma": 0.97,
        "n_steps": 5,
        "action_noise": NormalActionNoise(np.zeros(2), np.full(2, 0.4)),
        "policy_kwargs": {"net_arch": {"pi": [500, 500, 500], "qf": [256, 256]}},
    }
    return algorithm("MlpPolicy", Robots(144), seed=seed, device="cpu", **settings)


def export(model: TD3) -> Policy:
    """Return the model's target actor, which is steadier than the actor itself."""
    values = [tensor.detach().numpy() for tensor in model.actor_target.parameters()]
    weights, biases = tuple(w.T.copy() for w in values[::2]), tuple(b.copy() for b in values[1::2])
    return replace(model.env.actor, weights=weights, biases=biases)


if __name__ == "__main__":
    steps = int(sys.argv[2]) if len(sys.argv) > 2 else 300_000
    save_policy(export(make_model().learn(steps)), Path(sys.argv[1]))
