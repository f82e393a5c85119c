"""DDPG for several learners at once: lines 9 to 14 of the paper's Algorithm 1."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softshrink

from covey.control.observation import SIZE
from covey.control.policy import Policy
from covey.jit import Array
from covey.learn.config import TrainingConfig
from covey.learn.networks import Network, Perceptron, fast_type

# Updates for which a given actor is left alone, while its new critic learns what it is worth.
_CRITIC_HEAD_START = 600
_SATURATED = 1.5


def _value(critic: list[Perceptron], observations: Tensor, actions: Tensor) -> Tensor:
    state, action, joined = critic
    return joined.forward(torch.cat([state.forward(observations), action.forward(actions)], 2))


class Learners:
    """Actors and critics that start out the same. Actions are in [-1, 1].

    `start` gives the actor's inputs and limits, and its first weights if it has any.
    """

    def __init__(
        self, config: TrainingConfig, start: Policy, count: int, seed: int, device: torch.device
    ) -> None:
        self._config, self._start, self.count, self.device = config, start, count, device
        hidden = [bias.size for bias in start.biases[:-1]] if start.weights else config.actor
        state, action = (SIZE, *config.critic_state), (2, *config.critic_action)
        joined = (state[-1] + action[-1], *config.critic, 1)
        place = count, device, fast_type(device)
        self.actor = Network([(SIZE, *hidden, 2)], [False], *place)
        self.critic = Network([state, action, joined], [True, False, False], *place)
        self._state_width, self.updates = state[-1], 0
        self._head_start = _CRITIC_HEAD_START * bool(start.weights)
        random = np.random.default_rng([seed, 5])
        critic, actor = self.critic.weights.drawn(random), self.actor.weights.drawn(random)
        if start.weights:
            layers = zip(start.weights, start.biases, strict=True)
            actor = np.concatenate([part.ravel() for layer in layers for part in layer])
        self.first_weights = np.concatenate([actor, critic])
        self.set_rows(self._tensor(self.first_weights[None]), targets=True)

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def rows(self) -> Tensor:
        """Return each learner's actor and critic as one row."""
        return torch.cat([self.actor.weights.rows(), self.critic.weights.rows()], 1)

    def set_rows(self, rows: Tensor, targets: bool = False) -> None:
        """Undo `rows`."""
        parts = rows.split([self.actor.weights.size, self.critic.weights.size], 1)
        for network, part in zip((self.actor, self.critic), parts, strict=True):
            network.weights.set_rows(part)
            if targets:
                network.draw_target(1.0)

    def act(self, observations: Array) -> Array:
        """Return actions (rows, 2). Each learner has an equal run of the rows."""
        inputs = self._tensor((observations - self._start.shift) * self._start.scale)
        outputs = self.actor.parts[0].forward(inputs.view(self.count, -1, SIZE))
        return outputs.tanh_().view(-1, 2).cpu().numpy()

    def update(self, sample: Array, pace: float) -> None:
        """Learn from a `Replay.sample`, at `pace` times the configured rates.

        The critic takes a step on each batch in it, and the actor one on the last.
        """
        config, actor, critic = self._config, self.actor, self.critic
        # Targets follow the weights as mixed. One that followed a learner's own last step would
        # lean the same way, and so call for that step again.
        actor.draw_target(config.target_rate)
        critic.draw_target(config.target_rate)
        columns = self._tensor(sample).split([SIZE, 2, 1, 1, SIZE], 2)
        observations, actions, reward, weight, reached = columns
        onward = actor.target_parts[0].forward(reached).tanh_()
        targets = reward.addcmul(weight, _value(critic.target_parts, reached, onward))
        batches = (part.split(config.batch, 1) for part in (observations, actions, targets))
        for seen, action, target in zip(*batches, strict=True):
            error = _value(critic.parts, seen, action).sub_(target)
            self._through_critic(error.mul_(2 / config.batch), learn=True)
            critic.descend(pace * config.critic_rate)
            self.updates += 1
        if self.updates > self._head_start:
            outputs = actor.parts[0].forward(seen)
            action = outputs.tanh()
            value = _value(critic.parts, seen, action)
            slope = self._through_critic(value.fill_(-1 / config.batch), learn=False)
            # The penalty keeps outputs off the flat ends of tanh, where a spinning policy sticks.
            slope = (slope * (1 - action.square())).add_(
                softshrink(outputs, _SATURATED), alpha=config.saturation_penalty / config.batch
            )
            actor.parts[0].backward(slope, learn=True, to_inputs=False)
            actor.descend(pace * config.actor_rate)

    def _through_critic(self, slope: Tensor, learn: bool) -> Tensor:
        """Carry a slope back from the value: to the critic's weights, or else to the action."""
        state, action, joined = self.critic.parts
        branched = bool(self._config.critic_state or self._config.critic_action)
        slope = joined.backward(slope, learn, to_inputs=branched or not learn)
        if learn:
            state.backward(slope[..., : self._state_width], learn, to_inputs=False)
        return action.backward(slope[..., self._state_width :], learn, to_inputs=not learn)

    def export(self, learner: int | None = None) -> Policy:
        """Return a learner's target actor, a running average of its actor; or the mean of all."""
        layers = [
            (layer.mean(0) if learner is None else layer[learner]).cpu().numpy().copy()
            for layer in self.actor.target.layers
        ]
        biases = tuple(bias[0] for bias in layers[1::2])
        return replace(self._start, weights=tuple(layers[::2]), biases=biases)

    def state(self) -> dict[str, Array]:
        """Return all that `restore` needs."""
        tensors = {name: tensor.cpu().numpy() for name, tensor in self._tensors().items()}
        return tensors | {"updates": np.array(self.updates)}

    def restore(self, state: dict[str, Array]) -> None:
        """Undo `state`."""
        self.updates = int(state["updates"])
        for name, tensor in self._tensors().items():
            tensor.copy_(torch.from_numpy(state[name]))
        for network in (self.actor, self.critic):
            network.weights.changed()
            network.target.changed()

    def _tensors(self) -> dict[str, Tensor]:
        return {
            f"{role}_{name}": tensor
            for role, network in (("actor", self.actor), ("critic", self.critic))
            for name, tensor in network.state().items()
        }
