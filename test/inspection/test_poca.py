import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from support import covey

from covey.inspection.observation import SIZE
from covey.inspection.poca import Poca, Rollout
from covey.inspection.policy import load_team_policy, shipped_policy
from covey.inspection.site import random_site
from covey.inspection.training import Recipe, Trainer, merit

FLIES = np.array([False, True, True])


def test_each_robot_finds_its_own_part_of_a_shared_reward():
    """The best first action is 0.5 times a robot's own cue, or -0.5 times if it flies."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    poca, random, best = Poca(2), np.random.default_rng(0), np.where(FLIES, -0.5, 0.5)
    optimiser = poca.optimiser(2e-3, 2e-3)
    for _ in range(40):
        seen = random.uniform(-1, 1, (2, 300, 3, 2)).astype("f4")
        with torch.no_grad():
            means, spreads = (
                poca.means(torch.from_numpy(seen[:1]), FLIES),
                poca.log_spreads(FLIES).exp(),
            )
        actions = torch.normal(means, spreads).numpy()
        rewards = -((actions[..., 0] - best * seen[:1, ..., 0]) ** 2).sum(2)
        poca.update(Rollout(seen, actions, rewards, FLIES), optimiser)
    assert abs(means[0, ..., 0].numpy() - best * seen[0, ..., 0]).mean() < 0.06


def test_a_baseline_knows_its_teammates_actions_but_not_its_own():
    torch.manual_seed(0)
    poca, seen, actions = Poca(2), torch.rand(4, 3, 2), torch.rand(4, 3, 5)
    value, baselines = poca.judge(seen, actions, FLIES)
    actions[:, 1] *= -1
    other_value, other_baselines = poca.judge(seen, actions, FLIES)
    assert torch.allclose(value, other_value)
    assert ((baselines - other_baselines).abs().amax(0) > 1e-5).tolist() == [True, False, True]


def test_the_policy_is_the_same_without_torch():
    policy = load_team_policy(shipped_policy("meta"))
    seen = np.random.default_rng(0).uniform(-1, 1, (5, 3, SIZE)).astype("f4")
    expected = Trainer(Recipe(), 0, policy).poca.means(torch.from_numpy(seen), FLIES)
    assert policy(seen, FLIES) == pytest.approx(expected.detach().numpy(), abs=1e-4)


def test_a_meta_update_moves_the_start_by_one_step_and_not_by_the_inner_ones():
    trainer = Trainer(Recipe(meta=True, additions=False), 0)
    before = trainer.policy().arrays
    trainer.improve_for_adapting([random_site(0)], trainer.poca.optimiser(1e-5, 1e-5))
    moved = max(abs(array - before[key]).max() for key, array in trainer.policy().arrays.items())
    assert moved == pytest.approx(1e-5, rel=0.05)


def test_adapting_never_ends_worse_than_it_began(tmp_path):
    done = covey(
        "inspect", "random", "--adapt", "--adapt-steps", 1000, "--seed", 4, "--out", tmp_path
    )
    assert done.returncode == 0, done.stderr
    paths = shipped_policy("meta"), tmp_path / "policy.npz"
    before, after = (merit(load_team_policy(path), random_site(4)) for path in paths)
    assert after >= before > 0.3
