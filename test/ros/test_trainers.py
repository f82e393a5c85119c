import os
import signal
import time

import numpy as np
import pytest
from hosts import inside
from lab import children, until
from support import check_link

from covey.learn.checkpoint import load_checkpoint
from covey.learn.consensus import Packet
from covey.learn.packets import Codec
from covey.scenario.policy_file import load_policy

pytest.importorskip("torch")

SMALL = "families: [clutter]\nactor: [64, 64]\ncritic: [64, 64]\nworlds: 4\n"


def test_the_link_over_topics_keeps_the_contract_and_drops_bad_packets(probe):
    from covey.ros.weights import TopicLink

    codec = Codec(np.zeros(700_000, "f4"), load_policy(), 10)
    sender = TopicLink(probe.node, "a", {1: "b"}, codec, 0)
    receiver = TopicLink(probe.node, "b", {0: "a"}, codec, 0)
    check_link(sender, receiver)
    sender.send([Packet(0, 4, np.full(700_000, np.inf, "f4"))])
    until(lambda: receiver.poll() or receiver.dropped)
    assert receiver.dropped == {"a": "it holds values that are not finite"}


def steps_logged(folder):
    path = folder / "progress.csv"
    return int(path.read_text().splitlines()[-1].split(",")[0]) if path.exists() else -1


def test_four_hosts_end_with_one_policy_although_one_is_killed(hosts, lab, tmp_path):
    (tmp_path / "small.yaml").write_text(SMALL + "steps: 5000\nvalidate_every: 1000")
    folders = [tmp_path / "out" / f"tb3_{k}" for k in range(4)]

    def trainer(k):
        values = (
            f"config:={tmp_path}/small.yaml",
            f"out:={tmp_path}/out",
            "period:=0.5",
            "resume:=true",
        )
        words = [word for value in values for word in ("-p", value)]
        node = ("-m", "covey.ros.trainer", "--ros-args", "-r", f"__ns:=/tb3_{k}")
        return lab.spawn(*node, *words, prefix=inside(hosts[k]))

    trainers = [trainer(k) for k in range(4)]
    until(lambda: steps_logged(folders[0]) >= 1000, 200)
    lab.end(trainers[0], signal.SIGKILL)
    trainers[0] = trainer(0)
    assert [process.wait(300) for process in trainers] == [0] * 4
    states = [load_checkpoint(folder)[2] for folder in folders]
    assert states[0]["counts"][1] < 4500, "it caught up, rather than make up for lost steps"
    for state, folder in zip(states, folders, strict=True):
        apart = state["actor_weights"] - states[1]["actor_weights"]
        assert np.linalg.norm(apart) < 0.01 * np.linalg.norm(state["actor_weights"])
        assert load_policy(folder / "policy.npz").training["validation"]["arrived"] > 0.8


def test_a_real_robot_learns_behind_its_filter_and_never_waits_for_its_trainer(lab, tmp_path):
    (tmp_path / "small.yaml").write_text(SMALL + "steps: 90\nwarm_up: 20")
    board = lab.set_up([(0, 0, 0)], (3, 0), [{"circle": [0.7, 0, 0.3]}])
    lab.bases()
    words = "--backend", "robot", "--scenario", lab.scenario, "--out", tmp_path / "out"
    train = lab.spawn("-m", "covey", "train", tmp_path / "small.yaml", *words)
    until(lambda: steps_logged(tmp_path / "out/tb3_0") == 0, 200)
    assert lab.stands_still(1), "nothing moves before covey start"
    lab.start()
    until(lambda: board["x"][0] > 0.05)
    (trainer,) = children(train, "trainer")
    os.kill(trainer, signal.SIGSTOP)
    commands = board["commands"][0]
    time.sleep(2)
    assert board["commands"][0] - commands > 25
    os.kill(trainer, signal.SIGCONT)
    assert train.wait(200) == 0
    assert lab.stands_still(0.5)
    assert board["least_clearance"][0] > 0
    state = load_checkpoint(tmp_path / "out/tb3_0")[2]
    assert (len(state["store"]), state["updates"] > 100) == (90, True)
    assert load_policy(tmp_path / "out/policy.npz").weights
