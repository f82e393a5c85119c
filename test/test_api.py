import subprocess
import sys

import numpy as np
import pytest
from support import ROOT, scenario

from covey import api


@pytest.mark.parametrize(
    ("example", "needs", "printed"),
    [
        ("run_a_mission", "numpy", "arrived after"),
        ("own_law_and_policy", "numpy", "yours: arrived"),
        ("inspect_with_pettingzoo", "pettingzoo", "coverage: "),
    ],
)
def test_the_examples_run(example, needs, printed):
    pytest.importorskip(needs)
    assert printed in subprocess.check_output(
        [sys.executable, ROOT / f"examples/{example}.py"], text=True
    )


def test_a_law_of_ones_own_drives_the_followers(tmp_path):
    fleet = scenario(goal=(4, 0), mission={"timeout": 15})
    run = api.run(fleet, law=lambda me: me.slot_velocity + me.slot + (0, -0.2) - me.position)
    assert run.poses[-1, :, 1] == pytest.approx([0, -1.45, -0.2, -1.45], abs=0.05)
    assert run.poses.shape == (len(run.times), 4, 3)
    assert run.save(tmp_path).exists()
    with pytest.raises(api.InputError, match="already holds"):
        run.save(tmp_path)


@pytest.mark.parametrize("value", [9.0, np.nan])
def test_the_filter_outranks_a_reckless_law_and_policy(value):
    fleet = scenario(
        goal=(4, 0), obstacles=[{"circle": [1.5, -1.25, 0.4]}], mission={"timeout": 25}
    )
    run = api.run(
        fleet, law=lambda _: (value, 0), policy=lambda seen: np.tile((value, 0), (len(seen), 1))
    )
    assert run.result["contacts"] == 0
    assert np.isfinite(run.poses).all()
