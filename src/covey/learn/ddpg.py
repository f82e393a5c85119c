"""The DDPG learner: lines 9 to 14 of the paper's Algorithm 1."""

import copy
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from covey.control.observation import SECTORS, SIZE
from covey.control.policy import Policy
from covey.jit import Array
from covey.learn.config import TrainingConfig
from covey.learn.replay import Batch
from covey.learn.task import PERIOD

# Near ranges matter most, so they are centred and spread; the rest is brought to about +-1.
_SHIFT = np.array([0.25] * SECTORS + [1.5, 0.0, 0.13, 0.0], np.float32)
_SCALE = np.array([4.0] * SECTORS + [1.0, 1.0, 6.0, 1.0], np.float32)
_ACTOR_DELAY = 2
# Keeps the actor's outputs off the flat ends of tanh, where a spinning policy would stay stuck.
_SATURATION_PENALTY = 2e-3


def _network(*widths: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layers += [nn.Linear(inputs, outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])


def _normalised(observations: Array) -> Tensor:
    return torch.from_numpy((observations - _SHIFT) * _SCALE)


class Learner:
    """An actor, a critic and their slowly following targets. Actions are in [-1, 1]."""

    def __init__(self, config: TrainingConfig, seed: int) -> None:
        torch.manual_seed(seed)
        self._config = config
        self.actor = _network(SIZE, *config.actor, 2)
        self.critic = _network(SIZE + 2, *config.critic, 1)
        self._target_actor = copy.deepcopy(self.actor).requires_grad_(False)
        self._target_critic = copy.deepcopy(self.critic).requires_grad_(False)
        self._actor_step = torch.optim.Adam(self.actor.parameters(), fused=True)
        self._critic_step = torch.optim.Adam(self.critic.parameters(), fused=True)
        self._bfloat16 = bool(torch.cpu._is_avx512_bf16_supported())
        self._updates = 0
        self.set_pace(1.0)

    def set_pace(self, share: float) -> None:
        """Learn at this share of the configured rates."""
        self._actor_step.param_groups[0]["lr"] = share * self._config.actor_rate
        self._critic_step.param_groups[0]["lr"] = share * self._config.critic_rate

    def _run(self, network: nn.Sequential, inputs: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=self._bfloat16):
            *hidden, last = network
            for layer in hidden:
                inputs = layer(inputs)
        # Eight bits are too few for the values themselves.
        outputs: Tensor = last(inputs.float())
        return outputs

    def _value(self, critic: nn.Sequential, observations: Tensor, actions: Tensor) -> Tensor:
        return self._run(critic, torch.cat([observations, actions], 1)).squeeze(1)

    def act(self, observations: Array) -> Array:
        """Return the actor's actions (rows, 2)."""
        with torch.no_grad():
            return self._run(self.actor, _normalised(observations)).tanh().numpy()

    def update(self, batch: Batch) -> None:
        """Take one step on the critic, and every second time on the actor and the targets."""
        observation, reached = _normalised(batch.observation), _normalised(batch.reached)
        with torch.no_grad():
            onward = self._run(self._target_actor, reached).tanh()
            future = self._value(self._target_critic, reached, onward)
            target = torch.from_numpy(batch.reward) + torch.from_numpy(batch.weight) * future
        value = self._value(self.critic, observation, torch.from_numpy(batch.action))
        _descend(self._critic_step, nn.functional.mse_loss(value, target))
        self._updates += 1
        if self._updates % _ACTOR_DELAY:
            return
        output = self._run(self.actor, observation)
        value = self._value(self.critic, observation, output.tanh())
        _descend(self._actor_step, _SATURATION_PENALTY * output.square().mean() - value.mean())
        with torch.no_grad():
            torch._foreach_lerp_(
                [*self._target_actor.parameters(), *self._target_critic.parameters()],
                [*self.actor.parameters(), *self.critic.parameters()],
                self._config.target_rate,
            )

    def export(self, max_speed: float, training: dict[str, Any]) -> Policy:
        """Return the target actor, a running average of the actor, as a torch-free policy."""
        layers = [layer for layer in self._target_actor if isinstance(layer, nn.Linear)]
        return Policy(
            weights=tuple(layer.weight.numpy().T.copy() for layer in layers),
            biases=tuple(layer.bias.numpy().copy() for layer in layers),
            shift=_SHIFT,
            scale=_SCALE,
            max_speed=max_speed,
            max_turn=self._config.max_turn,
            period=PERIOD,
            training=training,
        )


def _descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    torch.autograd.backward(loss, inputs=optimiser.param_groups[0]["params"])
    optimiser.step()
