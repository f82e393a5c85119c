import subprocess
import sys

import numpy as np
import pytest

pytest.importorskip("gymnasium")

import gymnasium
from gymnasium.utils.env_checker import check_env
from support import ROOT

import covey.envs  # noqa: F401
from covey.scenario.policy_file import load_policy


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_passes():
    check_env(gymnasium.make("covey/Avoid-v0").unwrapped)


def test_the_shipped_policy_succeeds_in_the_vector_environment():
    env, policy = gymnasium.make_vec("covey/Avoid-v0", num_envs=24, beams=360), load_policy()
    observations, outcomes = env.reset(seed=1)[0], []
    for _ in range(200):
        observations, _, terminated, truncated, info = env.step(policy.actions(observations))
        assert observations in env.observation_space
        if (ended := terminated | truncated).any():
            success = info["final_info"]["is_success"][ended]
            assert (info["final_obs"][ended][success, 24] < 0.2).all()
            assert (observations[ended, 24] > 0.2).all()
            outcomes += success.tolist()
    assert len(outcomes) > 40
    assert np.mean(outcomes) > 0.85
    with pytest.raises(ValueError, match="finite"):
        env.step(np.full((24, 2), np.nan))


def test_the_example_trains_stable_baselines3(tmp_path):
    pytest.importorskip("stable_baselines3")
    script = ROOT / "examples/stable_baselines.py"
    subprocess.run([sys.executable, script, tmp_path / "td3.npz", "4000"], check=True)
    assert load_policy(tmp_path / "td3.npz").weights[1].shape == (500, 500)
