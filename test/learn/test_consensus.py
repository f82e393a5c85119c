import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from support import check_link

from covey.errors import InputError
from covey.learn.config import Consensus, TrainingConfig
from covey.learn.consensus import MemoryLink, Packet, edge_weights
from covey.learn.packets import Codec
from covey.learn.peers import Peers
from covey.learn.task import AvoidTask, blank_policy
from covey.scenario.profiles import load_profile

ACTOR = blank_policy(TrainingConfig(), load_profile("waffle_pi"))


def peers_of(indices, graph="complete"):
    config = TrainingConfig(actor=[8], critic=[8], consensus=Consensus(graph=graph))
    peers = Peers(config, ACTOR, indices, 1, 0, torch.device("cpu"))
    peers.learners.set_rows(peers.learners.rows() * 0 + torch.tensor(indices)[:, None])
    return peers


@pytest.mark.parametrize(
    ("graph", "factor"), [("star", 0.75), ("ring", 0.5), ("chain", 0.854), ("complete", 0)]
)
def test_disagreement_shrinks_by_the_known_factor(graph, factor):
    edges = edge_weights(Consensus(graph=graph, weight=0.25), 4)
    values = np.sort(abs(np.linalg.eigvalsh(edges + np.diag(1 - edges.sum(1)))))
    assert values[-2] == pytest.approx(factor, abs=1e-3)
    with pytest.raises(InputError, match="would not converge"):
        edge_weights(Consensus(graph=graph, weight=1), 4)


def test_a_graph_in_pieces_is_refused():
    with pytest.raises(InputError, match=r"no path joins learners \[2, 3\]"):
        edge_weights(Consensus(graph=[(0, 1), (2, 3)]), 4)


@pytest.mark.parametrize("graph", ["star", "ring", "chain", [(0, 1), (1, 2), (2, 0), (2, 3)]])
def test_mixing_keeps_the_mean_and_reaches_it(graph):
    peers = peers_of([0, 1, 2, 3], graph)
    for _ in range(80):
        peers.share()
        peers.mix()
    assert peers.learners.rows().numpy() == pytest.approx(1.5, abs=1e-4)


@pytest.mark.parametrize(
    ("own_step", "heard_step", "expected"),
    [(1000, 990, 3), (1000, 10, 1), (1000, 2000, 9), (0, 100, 9)],
    ids=["in step", "a restarted neighbour", "far behind", "just joined"],
)
def test_one_neighbour_of_three_is_heard(own_step, heard_step, expected):
    peers = peers_of([1])
    peers.step = peers.own_steps = own_step
    peers.link.send([Packet(2, heard_step, np.full_like(peers.learners.first_weights, 9))])
    peers.mix()
    assert (peers.learners.rows() == expected).all()
    assert peers.step == max(own_step, heard_step)


def test_the_link_in_memory_keeps_the_contract():
    link = MemoryLink()
    check_link(link, link)


def test_packets_take_two_bytes_a_weight_and_bad_ones_are_named():
    first = np.linspace(-1, 1, 1000, dtype=np.float32)
    codec = Codec(first, ACTOR, 100)
    data = codec.encode(Packet(0, 7, first))
    assert len(data) == 2020
    assert codec.decode(0, data).weights == pytest.approx(first, abs=5e-4)
    for bad, cause in (
        (data[:-2], "the networks differ"),
        (b"x" + data[1:], "not a packet"),
        (Codec(-first, ACTOR, 100).encode(Packet(0, 7, first)), "another run"),
        (codec.encode(Packet(0, 101, first)), "another run"),
        (codec.encode(Packet(0, 7, first * np.nan)), "not finite"),
    ):
        with pytest.raises(ValueError, match=cause):
            codec.decode(0, bad)


def test_targets_follow_the_mixed_weights_and_not_a_learners_own_step():
    keys = {"actor": [8], "critic": [8], "warm_up": 4, "consensus": Consensus(every=1)}
    config = TrainingConfig(families=["unexpected"], **keys)
    task = AvoidTask(config, load_profile("waffle_pi"), ACTOR, 4, (0,))
    peers = Peers(config, ACTOR, range(4), 4, 0, torch.device("cpu"))
    for _ in range(20):
        actions = peers.act(observations := task.observations)
        peers.learn(observations, actions, task.step(actions))
    learners = peers.learners
    targets = torch.cat([learners.actor.target.rows(), learners.critic.target.rows()], 1).numpy()
    assert abs(targets - learners.first_weights).max() > 0.01
    assert np.ptp(targets, axis=0).max() < 1e-5
