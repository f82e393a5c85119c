"""Algorithm 1 for the learners of one process: all of a fleet's, or one robot's."""

import json
import math
from collections.abc import Sequence

import numpy as np
import torch

from covey.control.policy import Policy, wander
from covey.errors import InputError
from covey.jit import Array
from covey.learn.config import TrainingConfig
from covey.learn.consensus import Link, MemoryLink, Packet, edge_weights
from covey.learn.ddpg import Learners
from covey.learn.replay import Replay
from covey.learn.task import Step

# Weights that are this many steps apart are not averaged: the newer replace the older.
_FAR_APART = 500


class Peers:
    """Learners with private experience. `indices` are their places in the consensus graph.

    `step` is the fleet's: it catches up with any neighbour that is ahead.
    """

    def __init__(
        self,
        config: TrainingConfig,
        start: Policy,
        indices: Sequence[int],
        rows: int,
        seed: int,
        device: torch.device,
    ) -> None:
        self._config, self._indices = config, list(indices)
        self._edges = edge_weights(config.consensus, config.learners)[self._indices]
        self.neighbours = np.flatnonzero(self._edges.any(0)).tolist()
        self.link: Link = MemoryLink()
        self.learners = Learners(config, start, len(indices), seed, device)
        self._replay = Replay(config, start, len(indices), rows)
        self._random = np.random.default_rng([seed, 2, indices[0]])
        self._noise = np.zeros((len(indices) * rows, 2))
        self.step = self.own_steps = self.mixed = 0
        self.disagreement = 0.0  # how far the last mixing moved the weights, relative to their size

    @property
    def spread(self) -> float:
        """The deviation of the noise on actions. It falls to a quarter."""
        return self._config.exploration * (0.25 + 0.75 * self._remaining)

    @property
    def _remaining(self) -> float:
        return max(1 - self.step / self._config.steps, 0.0)

    def act(self, observations: Array) -> Array:
        """Return exploring actions (rows, 2): line 5."""
        actions, random = self.learners.act(observations), self._random
        if not math.isfinite(actions.sum()):
            raise InputError(
                f"training diverged at step {self.step}: lower the rates or the reward"
            )
        if self._config.task == "paper":
            explores = random.random((len(actions), 1)) < 0.9 * 0.99995**self.step
            # The speed's output spans twice the range here that it does in the paper.
            noise = self._config.exploration * random.uniform(-1, 1, actions.shape) * (2, 1)
            return np.where(explores, (actions + noise).clip((-0.4, -0.5), (1, 0.5)), actions)
        self._noise = wander(self._noise, random)
        return (actions + self.spread * self._noise).clip(-1, 1)

    def learn(self, observations: Array, actions: Array, step: Step) -> None:
        """Store a step, update, and mix with whoever has been heard: lines 7 to 17."""
        config = self._config
        self._replay.add(observations, actions, step)
        self.step, self.own_steps = self.step + 1, self.own_steps + 1
        if len(self._replay) >= config.warm_up:
            rounds = config.updates_per_step / config.actor_delay
            due = (math.floor(rounds * (self.own_steps - k)) for k in (0, 1))
            pace = config.final_rate + (1 - config.final_rate) * self._remaining
            for _ in range(next(due) - next(due)):
                self.learners.update(self._replay.sample(self._random), pace)
            if self.neighbours and self.own_steps % config.consensus.every == 0:
                self.share()
        self.mix()

    def share(self) -> None:
        """Offer the weights to the neighbours."""
        rows = self.learners.rows().cpu().numpy()
        self.link.send(
            [Packet(i, self.step, row) for i, row in zip(self._indices, rows, strict=True)]
        )

    def mix(self) -> None:
        """Move toward the neighbours that have sent weights; the share of the others stays here."""
        packets = self.link.poll()
        if not packets:
            return
        learners, newest = self.learners, max(packets, key=lambda packet: packet.step)
        if newest.step > self.step + min(_FAR_APART, self.own_steps):
            learners.set_rows(torch.tensor(newest.weights[None], device=learners.device), True)
        self.step = max(self.step, newest.step)
        if packets := [packet for packet in packets if packet.step >= self.step - _FAR_APART]:
            rows = learners.rows()
            shares = rows.new_tensor(self._edges[:, [packet.sender for packet in packets]])
            heard = torch.from_numpy(np.stack([packet.weights for packet in packets]))
            sample = rows[:, ::97].clone()
            learners.set_rows(rows.mul_(1 - shares.sum(1, True)).addmm_(shares, heard.to(rows)))
            self.disagreement = float((rows[:, ::97] - sample).norm() / sample.norm())
            self.mixed += len(packets)

    def state(self) -> dict[str, Array]:
        """Return all that `restore` needs."""
        return (self.learners.state() | self._replay.state()) | {
            "counts": np.array([self.step, self.own_steps, self.mixed]),
            "noise": self._noise,
            "random": np.array(json.dumps(self._random.bit_generator.state)),
        }

    def restore(self, state: dict[str, Array]) -> None:
        """Undo `state`."""
        self.learners.restore(state)
        self._replay.restore(state)
        self.step, self.own_steps, self.mixed = state["counts"].tolist()
        self._noise[...] = state["noise"]
        self._random.bit_generator.state = json.loads(str(state["random"]))
