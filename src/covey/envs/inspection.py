"""Surface inspection for PettingZoo."""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Box
from pettingzoo import ParallelEnv

from covey.inspection.belief import SCHEMES
from covey.inspection.observation import SIZE, Observer
from covey.inspection.site import FIRST_TRAINING_SEED, load_site, random_site
from covey.inspection.world import Worlds
from covey.jit import Array

_WHEELED_ACTIONS = [0, 1, 4]


class InspectionEnv(ParallelEnv):  # type: ignore[misc]
    """Every robot gets the team's reward. With no `site`, each episode has a new random one.

    A wheeled robot's actions are forward, left and yaw; a quadcopter's forward, left, up, pitch
    and yaw. `mapped` adds the map's advice to observations, and `masked` prevents collisions.
    """

    metadata: ClassVar[dict[str, Any]] = {"name": "covey_inspection_v0", "render_modes": []}

    def __init__(
        self,
        site: str | Path | None = None,
        messages: str = "paper",
        mapped: bool = False,
        masked: bool = False,
    ) -> None:
        if messages not in SCHEMES:
            raise ValueError(f"messages should be one of {', '.join(SCHEMES)}")
        self._site, self._senses, self._masked = (
            load_site(site) if site else None,
            (messages, mapped),
            masked,
        )
        example, self._random = self._site or random_site(0), np.random.default_rng()
        self.possible_agents, self._flies = example.names, example.flies
        self.agents: list[str] = []
        self._observations = Box(-2, 2, (SIZE,), np.float32)
        self._actions = {
            name: Box(-1, 1, (5 if flies else 3,), np.float32)
            for name, flies in zip(example.names, example.flies, strict=True)
        }

    def observation_space(self, agent: str) -> Box:
        """Return a robot's observations' space."""
        return self._observations

    def action_space(self, agent: str) -> Box:
        """Return its actions' space."""
        return self._actions[agent]

    def _each(self, value: Any) -> dict[str, Any]:
        return dict.fromkeys(self.possible_agents, value)

    def _observe(self) -> tuple[dict[str, Array], dict[str, Any]]:
        seen, coverage = self._observer.observe()[0], float(self._worlds.coverage[0])
        return dict(zip(self.possible_agents, seen, strict=True)), self._each(
            {"coverage": coverage}
        )

    def reset(
        self, seed: int | None = None, options: Any = None
    ) -> tuple[dict[str, Array], dict[str, Any]]:
        """Start an episode."""
        self._random = self._random if seed is None else np.random.default_rng(seed)
        site = self._site or random_site(int(self._random.integers(FIRST_TRAINING_SEED, 2**62)))
        self._worlds, self.agents = Worlds([site], self._masked), list(self.possible_agents)
        self._observer = Observer(self._worlds, *self._senses)
        return self._observe()

    def step(self, actions: dict[str, Array]) -> tuple[dict[str, Any], ...]:
        """Move every robot for half a second."""
        worlds, joint = self._worlds, np.zeros((1, len(self._flies), 5))
        for k, name in enumerate(self.possible_agents):
            joint[0, k, slice(None) if self._flies[k] else _WHEELED_ACTIONS] = actions[name]
        reward = float(worlds.step(joint)[0])
        done = bool(worlds.coverage[0] == 1)
        late = worlds.steps >= worlds.sites[0].steps and not done
        self.agents = [] if done or late else self.agents
        observations, infos = self._observe()
        return observations, self._each(reward), self._each(done), self._each(late), infos


parallel_env = InspectionEnv
