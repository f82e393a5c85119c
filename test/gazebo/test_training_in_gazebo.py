import numpy as np
import pytest
from support import covey

from covey.learn.checkpoint import load_checkpoint
from covey.learn.replay import REACHED


def test_a_trainer_learns_from_gazebos_physics_and_lidar(tmp_path):
    pytest.importorskip("torch")
    keys = ("steps=60", "warm_up=40", "robots=2", "actor=[32]", "critic=[32]")
    changes = [f"--set={key}" for key in keys]
    done = covey("train", "gazebo", "--backend=gazebo", "--learners=1", *changes, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    state = load_checkpoint(tmp_path / "tb3_0")[2]
    steps = state["store"].reshape(60, 2, -1)
    assert state["updates"] > 200
    assert 0.1 < np.mean(steps[..., :24] < 1) < 1, "some sectors see obstacles"
    progress = abs(steps[..., 24] - steps[..., REACHED + 24])
    assert 0.02 < np.quantile(progress, 0.95) < 0.06, "a step is 0.2 s at up to 0.26 m/s"
