import numpy as np
import pytest

pytest.importorskip("torch")

from support import covey

from covey.control.policy import Policy, to_command
from covey.learn.config import TrainingConfig
from covey.learn.ddpg import Learner
from covey.learn.replay import Replay
from covey.learn.task import Step, mirrored
from covey.learn.training import validate
from covey.scenario.policy_file import load_policy
from covey.scenario.profiles import load_profile

SMALL = TrainingConfig(families=["unexpected"], worlds=8, actor=[64, 64], critic=[64, 64])


@pytest.mark.parametrize(
    ("crashed", "ended", "expected"),
    [(False, False, (1.75, 0.125, 3)), (False, True, (1.5, 0.25, 2)), (True, True, (1.5, 0, 2))],
    ids=["running", "a time limit is not terminal", "a crash is"],
)
def test_returns(crashed, ended, expected):
    replay = Replay(10, 3, 0.5)
    for k in (1, 2, 3):
        flags = np.array([[False], [crashed], [ended]]) & (k == 2)
        replay.add(
            np.zeros((1, 28)), np.zeros((1, 2)), Step(np.full((1, 28), k), np.ones(1), *flags)
        )
    batch = replay.sample(1, np.random.default_rng(0))
    assert (batch.reward[0], batch.weight[0], batch.reached[0, 0]) == expected


def test_mirroring_swaps_left_and_right():
    swapped = mirrored(np.arange(28.0)[None])[0]
    assert swapped[[0, 6, 12, 18, 24, 25, 26, 27]].tolist() == [0, 18, 12, 6, 24, -25, 26, -27]


def test_the_exported_policy_equals_the_torch_actor():
    learner = Learner(SMALL, 0)
    observations = np.random.default_rng(0).random((50, 28), np.float32)
    expected = to_command(learner.act(observations), 0.26, 1.2)
    assert expected.std(0)[1] > 0.02
    assert learner.export(0.26, {})(observations) == pytest.approx(expected, abs=5e-3)


def test_a_policy_that_only_spins_scores_nothing():
    weights, biases = (np.zeros((28, 2), np.float32),), (np.float32([-9, 9]),)
    spinner = Policy(weights, biases, np.zeros(28), np.ones(28), 0.26, 1.5, 0.2)
    assert validate(spinner, SMALL, load_profile("waffle_pi")).arrived == 0


def test_covey_train_warns_of_a_policy_that_gets_nowhere(tmp_path):
    (tmp_path / "idle.yaml").write_text("{families: [doors], steps: 1, worlds: 4, max_turn: 0.01}")
    done = covey("train", tmp_path / "idle.yaml", "--out", tmp_path / "out")
    assert "warning: the policy rarely arrives" in done.stderr


def test_covey_train_learns_to_arrive(tmp_path):
    config = SMALL.model_copy(update={"steps": 1200, "validate_every": 600, "actor_rate": 1e-3})
    (tmp_path / "small.yaml").write_text(config.model_dump_json())
    done = covey("train", tmp_path / "small.yaml", "--seed", 5, "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    training = load_policy(tmp_path / "out" / "policy.npz").training
    assert training["seed"] == 5
    assert training["validation"]["arrived"] > 0.6
