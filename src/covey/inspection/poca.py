"""MA-POCA: PPO for each kind of robot, with an attention critic and a counterfactual baseline.

The paper's equation (6) has no log-probability and so no gradient. This is the method as ML-Agents,
which the paper used, defines it.
"""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from covey.inspection.policy import ACTIONS, KINDS, WIDTH
from covey.jit import Array

_DISCOUNT, _LAMBDA, _CLIP, _ENTROPY, _EPOCHS, _BATCH = 0.99, 0.95, 0.2, 0.01, 3, 288
# Wheeled robots cannot climb or pitch.
_USED = torch.tensor([[1.0, 1, 0, 0, 1], [1, 1, 1, 1, 1]])


class Rollout(NamedTuple):
    """Episodes, all cut off at once, so `observations` is one step longer than the rest."""

    observations: Array  # (steps + 1, worlds, robots, size)
    actions: Array  # (steps, worlds, robots, 5), before clipping
    rewards: Array  # (steps, worlds)
    flies: Array  # (robots,), wheeled first


class Samples(NamedTuple):
    """Each row is one step of one team."""

    observations: Tensor
    actions: Tensor
    log_chances: Tensor
    values: Tensor
    baselines: Tensor
    returns: Tensor
    advantages: Tensor


def _perceptron(*widths: int) -> nn.Sequential:
    pairs = pairwise(widths)
    return nn.Sequential(*(part for a, b in pairs for part in (nn.Linear(a, b), nn.ReLU())))


class _Actor(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.encoder, self.head = _perceptron(size, WIDTH, WIDTH, WIDTH), nn.Linear(WIDTH, ACTIONS)
        # A camera must be aimed to a few degrees, which a linear path passes on best.
        self.shortcut = nn.Linear(size, ACTIONS)
        self.log_spread = nn.Parameter(torch.full((ACTIONS,), math.log(1 / 3)))
        with torch.no_grad():
            self.head.weight.mul_(0.1)
            self.shortcut.weight.zero_()

    def forward(self, observations: Tensor) -> Tensor:
        return self.head(self.encoder(observations)) + self.shortcut(observations)


class Poca(nn.Module):
    """The actors, and one critic for the whole team."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.actors = nn.ModuleList(_Actor(size) for _ in KINDS)
        self.seeing = nn.ModuleList(_perceptron(size, WIDTH) for _ in KINDS)
        self.acting = nn.ModuleList(_perceptron(size + ACTIONS, WIDTH) for _ in KINDS)
        self.attention, self.attended = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.pooled, self.value = _perceptron(WIDTH, WIDTH), nn.Linear(WIDTH + 1, 1)

    def _by_kind(self, networks: nn.ModuleList, inputs: Tensor, flies: Array) -> Tensor:
        parts = inputs.tensor_split([int((~flies).sum())], -2)
        return torch.cat([network(part) for network, part in zip(networks, parts, strict=True)], -2)

    def means(self, observations: Tensor, flies: Array) -> Tensor:
        """Return mean actions (..., robots, 5)."""
        return self._by_kind(self.actors, observations, flies)

    def log_spreads(self, flies: Array) -> Tensor:
        """Return (robots, 5)."""
        return torch.stack([self.actors[int(kind)].get_parameter("log_spread") for kind in flies])

    def _log_chances(self, observations: Tensor, actions: Tensor, flies: Array) -> Tensor:
        spreads = self.log_spreads(flies)
        gaps = (actions - self.means(observations, flies)) / spreads.exp()
        return ((-0.5 * gaps.square() - spreads) * _USED[flies.astype(int)]).sum(-1)

    def judge(self, observations: Tensor, actions: Tensor, flies: Array) -> tuple[Tensor, Tensor]:
        """Return V (rows,), and each robot's baseline, which knows only the others' actions."""
        count = len(flies)
        seeing = self._by_kind(self.seeing, observations, flies)
        acting = self._by_kind(
            self.acting, torch.cat([observations, actions.clamp(-1, 1)], -1), flies
        )
        tokens = nn.functional.layer_norm(torch.cat([seeing, acting], 1), (WIDTH,))
        # Set 0 has everyone's observation; set i + 1 has robot i's, and the others' actions.
        sets = (
            torch.arange(count)
            + count * torch.cat([torch.zeros(1, count), 1 - torch.eye(count)]).long()
        )
        query, key, value = self.attention(tokens).unflatten(-1, (3, 4, -1)).permute(2, 0, 3, 1, 4)
        members = torch.zeros(count + 1, 2 * count).scatter_(1, sets, 1.0)
        scores = (query @ key.mT / query.shape[-1] ** 0.5)[:, :, sets.flatten()]
        shares = (scores + members.log().repeat_interleave(count, 0)).softmax(-1)
        mixed = (
            self.attended((shares @ value).transpose(1, 2).flatten(2)) + tokens[:, sets.flatten()]
        )
        pooled = self.pooled(
            nn.functional.layer_norm(mixed, (WIDTH,)).unflatten(1, (-1, count)).mean(2)
        )
        values = self.value(nn.functional.pad(pooled, (0, 1), value=count / 16 - 1)).squeeze(-1)
        return values[:, 0], values[:, 1:]

    @torch.no_grad()
    def digest(self, rollout: Rollout) -> Samples:
        """Work out lambda returns and advantages. A time limit is not a terminal state."""
        observations, actions = (
            torch.from_numpy(rollout.observations),
            torch.from_numpy(rollout.actions),
        )
        padded, shape = torch.cat([actions, actions[:1]]).flatten(0, 1), observations.shape[:2]
        values, baselines = (
            part.unflatten(0, shape)
            for part in self.judge(observations.flatten(0, 1), padded, rollout.flies)
        )
        returns, later = np.empty(rollout.rewards.shape, np.float32), values[-1].numpy()
        for step in reversed(range(len(returns))):
            onward = (1 - _LAMBDA) * values[step + 1].numpy() + _LAMBDA * later
            later = returns[step] = rollout.rewards[step] + _DISCOUNT * onward
        advantages = torch.from_numpy(returns)[..., None] - baselines[:-1]
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        chances = self._log_chances(observations[:-1], actions, rollout.flies)
        columns = (
            observations[:-1],
            actions,
            chances,
            values[:-1],
            baselines[:-1],
            torch.from_numpy(returns),
            advantages,
        )
        return Samples(*(column.flatten(0, 1) for column in columns))

    def critic_loss(self, samples: Samples, flies: Array) -> Tensor:
        """Return the clipped errors of the value and the baselines."""

        def error(new: Tensor, old: Tensor, target: Tensor) -> Tensor:
            clipped = old + (new - old).clamp(-_CLIP, _CLIP)
            return torch.maximum((new - target).square(), (clipped - target).square()).mean()

        values, baselines = self.judge(samples.observations, samples.actions, flies)
        returns = samples.returns
        return 0.5 * error(values, samples.values, returns) + 0.25 * error(
            baselines, samples.baselines, returns[:, None]
        )

    def loss(self, samples: Samples, flies: Array) -> Tensor:
        """Return what an update lowers."""
        ratio = (
            self._log_chances(samples.observations, samples.actions, flies) - samples.log_chances
        ).exp()
        gain = torch.minimum(
            ratio * samples.advantages, ratio.clamp(1 - _CLIP, 1 + _CLIP) * samples.advantages
        )
        entropy = (self.log_spreads(flies) * _USED[flies.astype(int)]).mean()
        return self.critic_loss(samples, flies) - gain.mean() - _ENTROPY * entropy

    def optimiser(self, actor_rate: float, critic_rate: float) -> torch.optim.Optimizer:
        """Return Adam for all the weights."""
        critic = [
            weight for name, weight in self.named_parameters() if not name.startswith("actors")
        ]
        groups: list[dict[str, Any]] = [
            {"params": [*self.actors.parameters()], "lr": actor_rate},
            {"params": critic},
        ]
        return torch.optim.Adam(groups, critic_rate, fused=True)

    def update(self, rollout: Rollout, optimiser: torch.optim.Optimizer) -> None:
        """Learn from a rollout of the present policy."""
        samples = self.digest(rollout)
        for _ in range(_EPOCHS):
            for rows in torch.randperm(len(samples.returns)).split(_BATCH):
                optimiser.zero_grad()
                self.loss(Samples(*(column[rows] for column in samples)), rollout.flies).backward()
                optimiser.step()
