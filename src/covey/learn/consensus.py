"""Who mixes with whom, with what weights, and what passes between them."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from covey.control.graph import adjacency, named_edges, unreached
from covey.errors import InputError
from covey.jit import Array
from covey.learn.config import Consensus


class Packet(NamedTuple):
    """All that a learner ever shares: its weights, and the step that they are from."""

    sender: int
    step: int
    weights: Array


class Link(Protocol):
    """Carries packets. Neither method waits for anyone."""

    def send(self, packets: Sequence[Packet]) -> None:
        """Offer packets to their senders' neighbours."""

    def poll(self) -> list[Packet]:
        """Return the newest packet of each sender that has sent one since the last call."""


class MemoryLink:
    """Joins learners in one process."""

    def __init__(self) -> None:
        self._newest: dict[int, Packet] = {}

    def send(self, packets: Sequence[Packet]) -> None:
        """Offer packets to their senders' neighbours."""
        self._newest |= {packet.sender: packet for packet in packets}

    def poll(self) -> list[Packet]:
        """Return the newest packet of each sender that has sent one since the last call."""
        packets, self._newest = list(self._newest.values()), {}
        return packets


def edge_weights(consensus: Consensus, count: int) -> Array:
    """Return a_ij (count, count), with which learner i moves by the sum of a_ij (z_j - z_i)."""
    graph, key = consensus.graph, "consensus.graph"
    if graph == "none":
        return np.zeros((count, count))
    edges = named_edges(graph, count) if isinstance(graph, str) else list(graph)
    for edge in edges:
        if edge[0] == edge[1] or not all(0 <= end < count for end in edge):
            raise InputError(f"{key}: {list(edge)} should join two of learners 0 to {count - 1}")
    linked = adjacency(edges, count)
    if cut_off := unreached(linked):
        raise InputError(f"{key}: no path joins learners {cut_off} to learner 0")
    degrees = linked.sum(1)
    if consensus.weight is None:
        return linked / (1 + np.maximum(degrees, degrees[:, None]))
    largest = np.linalg.eigvalsh(np.diag(degrees) - linked)[-1]
    if consensus.weight * largest > 2 - 1e-9:
        raise InputError(
            f"consensus.weight: {consensus.weight} would not converge on this graph; stay below "
            f"{2 / largest:.3g}, or leave it out for Metropolis weights"
        )
    return consensus.weight * linked
