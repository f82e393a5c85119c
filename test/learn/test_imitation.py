import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from support import covey

from covey.learn.config import load_imitation
from covey.learn.imitation import Network, fill_batch
from covey.scenario.imitator_file import load_imitator
from covey.scenario.profiles import load_profile


@pytest.mark.parametrize("name", ["formation_pioneer", "formation_pioneer_plain"])
def test_the_network_is_the_same_without_torch(name):
    torch.manual_seed(0)
    config, network = load_imitation(name), Network()
    runs = config.triangles(load_profile("pioneer"), 3, 0)
    views = runs.look(runs.trials.headings)
    batch = tuple(np.zeros((18, *shape), "f4") for shape in ((50, 50, 1), (2,), (2,)))
    fill_batch(
        views, np.zeros((9, 2), "f4"), np.repeat(range(9), 2), config.image == "plain", batch
    )
    outputs = network(*map(torch.from_numpy, batch[:2])).detach().numpy()
    expected = (
        outputs[1::2] if config.image == "plain" else (outputs[1::2] + outputs[::2, ::-1]) / 2
    )
    assert batch[0].sum((1, 2, 3)).min() > 1
    assert network.export(config)(views) == pytest.approx(expected, abs=1e-5)


def test_covey_train_imitates_and_relabels(tmp_path):
    changes = [f"--set={key}" for key in ("rounds=2", "updates=200", "runs=10")]
    done = covey("train", "formation", *changes, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    losses = load_imitator(tmp_path / "policy.npz").training["loss"]
    assert np.mean(losses[-20:]) < 0.4 * losses[0]
