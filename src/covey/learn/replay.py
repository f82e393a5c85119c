"""Each learner's private store of experience, sampled as n-step transitions."""

import numpy as np

from covey.control.observation import SECTORS, SIZE
from covey.control.policy import Policy
from covey.jit import Array, compiled
from covey.learn.config import TrainingConfig
from covey.learn.task import Step

# Columns. A sample has the same ones, and its target is `reward + weight * Q(reached)`.
ACTION, REWARD, WEIGHT, REACHED, _ENDED = SIZE, SIZE + 2, SIZE + 3, SIZE + 4, 2 * SIZE + 4


class Replay:
    """A ring of steps for each of `count` learners, which `rows` robots each feed."""

    def __init__(self, config: TrainingConfig, start: Policy, count: int, rows: int) -> None:
        self._config, self._start, self._rows = config, start, rows
        self._store = np.zeros((config.replay // rows, count, rows, _ENDED + 1), np.float32)
        self._added = 0

    def __len__(self) -> int:
        """Return how many transitions each learner can draw from."""
        return (
            max(min(self._added, len(self._store)) - self._config.return_steps + 1, 0) * self._rows
        )

    def add(self, observations: Array, actions: Array, step: Step) -> None:
        """Record one step. A time limit cuts a return short but is not a terminal state."""
        rows = self._store[self._added % len(self._store)].reshape(len(actions), -1)
        _write(rows, observations, actions, *step)
        self._added += 1

    def sample(self, random: np.random.Generator) -> Array:
        """Draw `actor_delay` batches from each learner's own robots, scaled for the networks."""
        config, start = self._config, self._start
        shape = self._store.shape[1], config.batch * config.actor_delay
        oldest = max(self._added - len(self._store), 0)
        picks = random.integers(len(self), size=shape) + oldest * self._rows
        batch = np.empty((*shape, _ENDED), np.float32)
        returns = config.return_steps, config.discount
        _gather(self._store, picks, *returns, config.mirror, start.shift, start.scale, batch)
        return batch

    def state(self) -> dict[str, Array]:
        """Return all that `restore` needs."""
        return {"store": self._store[: self._added], "added": np.array(self._added)}

    def restore(self, state: dict[str, Array]) -> None:
        """Undo `state`."""
        self._added = int(state["added"])
        self._store[: self._added] = state["store"]


@compiled
def _write(
    rows: Array,
    observations: Array,
    actions: Array,
    reached: Array,
    reward: Array,
    arrived: Array,
    crashed: Array,
    ended: Array,
) -> None:
    for k in range(len(rows)):
        row = rows[k]
        for n in range(SIZE):
            row[n], row[REACHED + n] = observations[k, n], reached[k, n]
        row[ACTION], row[ACTION + 1], row[REWARD] = actions[k, 0], actions[k, 1], reward[k]
        row[WEIGHT], row[_ENDED] = not (arrived[k] or crashed[k]), ended[k]


@compiled
def _scaled(seen: Array, mirror: bool, shift: Array, scale: Array, out: Array) -> None:
    """Copy an observation. Mirrored, it is the same situation with left and right swapped."""
    for n in range(SIZE):
        value = seen[n]
        if mirror and 0 < n < SECTORS:
            value = seen[SECTORS - n]
        elif mirror and (n == SECTORS + 1 or n == SECTORS + 3):
            value = -value
        out[n] = (value - shift[n]) * scale[n]


@compiled
def _gather(
    store: Array,
    picks: Array,
    return_steps: int,
    discount: float,
    mirror: bool,
    shift: Array,
    scale: Array,
    batch: Array,
) -> None:
    for learner in range(len(picks)):
        for k in range(picks.shape[1]):
            time, robot = divmod(picks[learner, k], store.shape[2])
            first = last = store[time % len(store), learner, robot]
            reward, weight, out = 0.0, 1.0, batch[learner, k]
            for later in range(time, time + return_steps):
                last = store[later % len(store), learner, robot]
                reward += weight * last[REWARD]
                weight *= discount * last[WEIGHT]
                if last[_ENDED]:
                    break
            swapped = mirror and k % 2 == 1
            _scaled(first, swapped, shift, scale, out)
            _scaled(last[REACHED:], swapped, shift, scale, out[REACHED:])
            out[ACTION], out[ACTION + 1] = first[ACTION], first[ACTION + 1] * (1 - 2 * swapped)
            out[REWARD], out[WEIGHT] = reward, weight
