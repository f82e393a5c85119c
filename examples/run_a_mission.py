"""Load a scenario, run it and look at the arrays: python examples/run_a_mission.py."""

import numpy as np

from covey import api

scenario = api.load("doors", ["faults.radio_loss=0.2"])
run = api.run(scenario, seed=3)
print(f"{run.result['outcome']} after {run.times[-1]:.1f} s")

driven = np.linalg.norm(np.diff(run.poses[..., :2], axis=0), axis=2).sum(0)
avoiding = (run["mode"] == "avoid").mean(0)
for name, metres, share in zip(run.names, driven, avoiding, strict=True):
    print(f"{name} drove {metres:.1f} m, {share:.0%} of the time under its actor")
