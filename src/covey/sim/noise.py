"""Random numbers from a stream that each robot owns, so that batching changes no result."""

import numpy as np

from covey.jit import Array, Record, compiled


def streams(seed: int, purpose: int, count: int) -> Array:
    """Return the first states of `count` independent streams."""
    return np.random.SeedSequence([seed, purpose]).generate_state(count, np.uint64)


@compiled
def random_bits(owner: Record) -> np.uint64:
    """Advance `owner.stream` (SplitMix64)."""
    owner.stream += np.uint64(0x9E3779B97F4A7C15)
    bits = owner.stream
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@compiled
def uniform(owner: Record) -> float:
    """Draw from [0, 1)."""
    return float(random_bits(owner) >> np.uint64(11)) / 2.0**53
