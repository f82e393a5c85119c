from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from covey.control.policy import Policy
from covey.errors import InputError
from covey.learn.config import TrainingConfig, load_config
from covey.learn.crossing import ALONE, Crossing
from covey.learn.ddpg import Learners
from covey.learn.replay import ACTION, REACHED, REWARD, WEIGHT, Replay
from covey.learn.task import Step, blank_policy
from covey.learn.validation import TASKS, Validation
from covey.scenario.fleet import load_scenario
from covey.scenario.policy_file import load_policy
from covey.scenario.profiles import load_profile
from covey.sim.mission import Mission

ROBOT, CPU = load_profile("waffle_pi"), torch.device("cpu")
SMALL = TrainingConfig(families=["unexpected"], actor=[32, 32], critic=[32, 32], batch=16)
UNSCALED = replace(blank_policy(load_config("paper"), ROBOT), shift=np.zeros(28, np.float32))


def flags(*values):
    return np.array(values, bool).reshape(3, -1)


@pytest.mark.parametrize(
    ("crashed", "ended", "expected"),
    [(False, False, (1.75, 0.125, 3)), (False, True, (1.5, 0.25, 2)), (True, True, (1.5, 0, 2))],
    ids=["running", "a time limit is not terminal", "a crash is"],
)
def test_returns(crashed, ended, expected):
    replay = Replay(TrainingConfig(return_steps=3, discount=0.5), UNSCALED, 1, 1)
    for k in (1, 2, 3):
        step = Step(np.full((1, 28), k), np.ones(1), *flags(False, crashed, ended) & (k == 2))
        replay.add(np.zeros((1, 28)), np.zeros((1, 2)), step)
    assert (
        tuple(replay.sample(np.random.default_rng(0))[0, 0, [REWARD, WEIGHT, REACHED]]) == expected
    )


def test_each_learner_draws_only_its_own_experience_and_half_is_mirrored():
    replay = Replay(TrainingConfig(return_steps=1), UNSCALED, 2, 3)
    step = Step(np.zeros((6, 28)), np.arange(6.0), *flags(*[False] * 18))
    replay.add(np.tile(np.arange(28.0), (6, 1)), np.ones((6, 2)), step)
    batch = replay.sample(np.random.default_rng(0))
    assert [set(rewards) for rewards in batch[..., REWARD]] == [{0, 1, 2}, {3, 4, 5}]
    assert batch[0, 0, :28].tolist() == list(range(28))
    columns = [0, 6, 12, 18, 24, 25, 26, 27, ACTION, ACTION + 1]
    assert batch[0, 1, columns].tolist() == [0, 18, 12, 6, 24, -25, 26, -27, 1, -1]


@pytest.mark.parametrize("branches", [{}, {"critic_state": (24, 12), "critic_action": (8, 6)}])
def test_the_gradients_are_those_of_autograd(branches, monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    config = SMALL.model_copy(update=branches | {"actor_delay": 1, "saturation_penalty": 0.1})
    learners = Learners(config, UNSCALED, 2, 0, CPU)
    learners.set_rows(learners.rows() * torch.tensor([[1.0], [6.0]]), targets=True)
    batch = np.random.default_rng(0).normal(size=(2, 16, 60)).astype(np.float32)
    learners.update(batch, 0.0)
    seen, action, reward, weight, reached = torch.from_numpy(batch).split([28, 2, 1, 1, 28], 2)
    flats = [n.weights.values.clone().requires_grad_() for n in (learners.actor, learners.critic)]
    actor, critic = learners.actor.weights.views(flats[0]), learners.critic.weights.views(flats[1])

    def run(layers, x):
        for k in range(0, len(layers), 2):
            x = (x.relu() if k else x) @ layers[k] + layers[k + 1]
        return x

    def value(s, a):
        if branches:
            return run(critic[8:], torch.cat([run(critic[:4], s).relu(), run(critic[4:8], a)], 2))
        return run(critic, torch.cat([s, a], 2))

    target = (reward + weight * value(reached, run(actor, reached).tanh())).detach()
    critic_loss = (value(seen, action) - target).square().mean((1, 2)).sum()
    output = run(actor, seen)
    actor_loss = (
        0.1 * (output.abs() - 1.5).relu().square().mean((1, 2))
        - value(seen, output.tanh()).mean((1, 2))
    ).sum()
    for network, loss, flat in zip(
        (learners.actor, learners.critic), (actor_loss, critic_loss), flats, strict=True
    ):
        expected = torch.autograd.grad(loss, flat)[0]
        assert expected.abs().max() > 1e-3
        torch.testing.assert_close(
            network.gradient, expected, rtol=1e-3, atol=1e-5 * expected.abs().max()
        )


def test_the_exported_policy_equals_the_torch_actor():
    learners = Learners(SMALL, blank_policy(SMALL, ROBOT), 1, 0, CPU)
    observations = np.random.default_rng(0).random((50, 28), np.float32)
    expected = learners.act(observations)
    assert expected.std(0)[1] > 0.02
    assert learners.export().actions(observations) == pytest.approx(expected, abs=1e-2)


def test_a_policy_that_only_spins_scores_nothing():
    weights, biases = (np.zeros((28, 2), np.float32),), (np.float32([-9, 9]),)
    spinner = Policy(weights, biases, np.zeros(28), np.ones(28), 0.26, 1.5, 0.2)
    assert Validation(SMALL, ROBOT, spinner).score(spinner).merit == 0


def test_the_papers_reward_for_a_straight_step_and_for_a_spin():
    task = TASKS["paper"](load_config("paper"), ROBOT, UNSCALED, 2, (0,))
    goals = task.state()["rows"]["goal"][:, 0].copy()
    assert (abs(abs(goals) - 7) <= 0.75).all()
    step = task.step(np.array([[1.0, 0.0], [-1.0, 1.0]]))
    bases = task.simulator.bases[:, 0]
    progress = np.hypot(*goals.T) - np.hypot(goals[:, 0] - bases["x"], goals[:, 1] - bases["y"])
    assert step.reward == pytest.approx(420 * progress - [0, 150])
    assert bases["x"][0] < -0.03


def test_a_crossing_ends_as_the_same_missions_do_one_by_one():
    random, shipped = np.random.default_rng(3), load_policy()
    weights = tuple(np.float32(w * random.normal(1, 0.5, w.shape)) for w in shipped.weights)
    clumsy = Policy(weights, shipped.biases, shipped.shift, shipped.scale, 0.26, 1.2, 0.2)
    scenario, crossing = load_scenario("clutter", ALONE), Crossing(range(8))
    arrived = [
        Mission(scenario, clumsy, "paper", seed).run().result["outcome"] == "arrived"
        for seed in range(8)
    ]
    assert 0 < sum(arrived) < 8
    assert crossing.success(clumsy) == np.mean(arrived)


def test_robots_stay_on_the_reachable_floor_of_the_users_own_world(tmp_path, monkeypatch):
    walls = "[{box: [0, 2, 4.2, .2]}, {box: [0, -2, 4.2, .2]}, {box: [2, 0, .2, 4.2]}, "
    walls += "{box: [-2, 0, .2, 4.2]}, {box: [1, 1, 1.5, 1.5]}]"
    robots = "robots: [{name: a, start: [-1, -1, 0]}]\nmission: {waypoints: [[0, 0]]}\n"
    (tmp_path / "lab.yaml").write_text(f"{robots}world: {{obstacles: {walls}}}")
    (tmp_path / "train.yaml").write_text("scenarios: [lab.yaml]")
    config = load_config(tmp_path / "train.yaml")
    monkeypatch.chdir(tmp_path)
    assert load_config(None, ("scenarios=[lab.yaml]",)).model_dump() == config.model_dump()
    task = TASKS["avoid"](config, ROBOT, blank_policy(config, ROBOT), 50, (0,))
    bases, goals = task.simulator.bases, task.state()["rows"]["goal"].reshape(-1, 2)
    assert bases["clearance"].min() > 0
    assert 1.4 < abs(goals).max() < 1.7
    assert not (goals > 0.25).all(1).any()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("scenarios: [nowhere.yaml]", "nowhere.yaml"),
        ("learners: true", "learners: should be a valid number"),
        ("replay: 10", "replay: should hold at least"),
        ("consensus: {graph: rnig}", "did you mean 'ring'"),
    ],
)
def test_a_wrong_configuration_is_refused_by_name(tmp_path, text, cause):
    (tmp_path / "train.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_config(tmp_path / "train.yaml")
