import signal
import subprocess
import sys

import numpy as np
import pytest

pytest.importorskip("torch")

from lab import until
from support import covey

from covey.learn.checkpoint import load_checkpoint
from covey.scenario.policy_file import load_policy

SMALL = "{families: [unexpected, movers], worlds: 2, actor: [48, 48], critic: [48, 48], steps: 700}"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    (folder / "small.yaml").write_text(SMALL)
    words = (
        "train",
        folder / "small.yaml",
        "--seed",
        5,
        "--threads",
        1,
        "--set",
        "validate_every=100",
    )
    done = covey(*words, "--out", folder / "out")
    assert done.returncode == 0, done.stderr
    return words, folder / "out"


def test_it_learns_exports_the_best_and_logs(trained):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    out = trained[1]
    training, log = (
        load_policy(out / "policy.npz").training,
        np.genfromtxt(out / "progress.csv", delimiter=",", names=True),
    )
    assert training["seed"] == 5
    assert training["validation"]["arrived"] > 0.5 > log["arrived"][0]
    assert training["step"] == log["step"][np.argmax(log["arrived"] * (1 - log["crashed"]) ** 3)]
    scalars = EventAccumulator(str(out / "tensorboard")).Reload().Scalars("validation/arrived")
    assert [event.value for event in scalars] == pytest.approx(log["arrived"], abs=1e-4)
    assert "Validation" in (out / "report.html").read_text()


def test_a_run_that_is_stopped_and_then_killed_ends_with_the_same_bits(trained, tmp_path):
    words, expected = trained
    log, command = tmp_path / "progress.csv", [sys.executable, "-m", "covey", *map(str, words)]
    for number, row in ((signal.SIGTERM, "\n200,"), (signal.SIGKILL, "\n400,")):
        with subprocess.Popen([*command, "--out", tmp_path, "--resume"]) as process:
            until(lambda row=row: log.exists() and row in log.read_text(), 200)
            process.send_signal(number)
    assert 200 <= load_checkpoint(tmp_path)[2]["counts"][0] < 700
    assert "already holds" in covey(*words, "--out", tmp_path).stderr
    refused = covey("train", "--resume", "--out", tmp_path, "--learners", 3)
    assert "learners: this run has 4, not 3" in refused.stderr
    assert covey("train", "--resume", "--out", tmp_path).returncode == 0
    assert (tmp_path / "policy.npz").read_bytes() == (expected / "policy.npz").read_bytes()
    ours, theirs = load_checkpoint(tmp_path)[2], load_checkpoint(expected)[2]
    for key in ("actor_weights", "critic_square", "store"):
        assert np.array_equal(ours[key], theirs[key])


def test_fine_tuning_starts_from_the_policy(trained, tmp_path):
    words, out = trained
    given = out / "policy.npz"
    assert covey(*words, "--policy", given, "--set", "steps=150", "--out", tmp_path).returncode == 0
    before, after = load_policy(given), load_policy(tmp_path / "policy.npz")
    assert after.training["validation"] == before.training["validation"]
    assert after.weights[1] == pytest.approx(before.weights[1], abs=1e-6)


def test_it_warns_of_a_policy_that_gets_nowhere(tmp_path):
    done = covey("train", "paper", "--set", "steps=1", "--out", tmp_path)
    assert "warning: the policy rarely arrives" in done.stderr


def test_a_broken_checkpoint_and_a_missing_device_are_bad_input(trained, tmp_path):
    (tmp_path / "checkpoint.npz").write_bytes((trained[1] / "checkpoint.npz").read_bytes()[:9000])
    done = covey("train", "--resume", "--out", tmp_path)
    assert (done.returncode, "truncated" in done.stderr) == (2, True)
    done = covey("train", "--device", "cuda:99", "--out", tmp_path / "new")
    assert (done.returncode, "device: cuda:99" in done.stderr) == (2, True)
