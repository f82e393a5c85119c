import subprocess
import sys

import numpy as np
import pytest

pytest.importorskip("gymnasium")

import gymnasium
from gymnasium.utils.env_checker import check_env
from support import ROOT

import covey.envs  # noqa: F401
from covey.control.observation import see
from covey.learn.config import load_config
from covey.learn.task import AvoidTask, blank_policy
from covey.scenario.policy_file import load_policy
from covey.scenario.profiles import load_profile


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


@pytest.mark.parametrize("beams", [24, 25, 100, 360])
def test_a_sector_holds_the_nearest_return_of_its_beams(beams):
    config, robot = load_config(None), load_profile("waffle_pi")
    task = AvoidTask(config, robot, blank_policy(config, robot), 2, (0,), beams)
    expected = np.ones((task.rows, 24), np.float32)
    for row, ranges in zip(expected, task.simulator.ranges.reshape(-1, beams), strict=True):
        for beam in np.flatnonzero(ranges):
            see(row, beam * 2 * np.pi / beams, ranges[beam])
    assert 0.2 < (expected < 1).mean() < 1
    assert task.observations[:, :24] == pytest.approx(expected)
