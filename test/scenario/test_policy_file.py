import json

import numpy as np
import pytest

from covey.assets import default_policy
from covey.errors import InputError
from covey.scenario.policy_file import load_policy, save_policy


def test_the_shipped_policy_is_3_by_500_and_says_how_it_was_made(policy):
    assert [w.shape for w in policy.weights] == [(28, 500), (500, 500), (500, 500), (500, 2)]
    assert policy.training["seed"] == 0
    assert policy.training["config"]["actor"] == [500, 500, 500]


def test_a_saved_policy_gives_the_same_commands(policy, tmp_path):
    save_policy(policy, tmp_path / "p.npz")
    observations = np.random.default_rng(0).random((5, 28), np.float32)
    assert (load_policy(tmp_path / "p.npz")(observations) == policy(observations)).all()


@pytest.mark.parametrize(
    ("header", "arrays", "message"),
    [
        ({"version": 2}, {}, "header: version: this covey reads version 1, not 2"),
        ({"observation": ["a"] * 14}, {}, "header: observation: its 14 inputs are not covey's 28"),
        ({"range_scale": 10}, {}, "header: range_scale"),
        ({}, {"weight_0": np.zeros((14, 500))}, r"weight_0: has shape \(14, 500\), expected \(28"),
        ({}, {"bias_3": np.array([0, np.nan])}, "bias_3: holds values that are not finite"),
        ({}, {"shift": np.array([print], object)}, "truncated, or not an .npz of plain arrays"),
        ({}, {"header": "?"}, "header: missing or not JSON"),
    ],
)
def test_a_mismatch_is_refused(tmp_path, header, arrays, message):
    with np.load(default_policy()) as stored:
        edited = dict(stored, header=json.dumps(json.loads(str(stored["header"])) | header))
    np.savez(tmp_path / "p.npz", **edited | arrays)
    with pytest.raises(InputError, match="p.npz: " + message):
        load_policy(tmp_path / "p.npz")


@pytest.mark.parametrize("size", [0, 100_000])
def test_a_truncated_file_is_refused(tmp_path, size):
    (tmp_path / "p.npz").write_bytes(default_policy().read_bytes()[:size])
    with pytest.raises(InputError, match=r"p\.npz: truncated"):
        load_policy(tmp_path / "p.npz")
