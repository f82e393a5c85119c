"""How far a 1.25 m square gets on odometry alone: python benchmarks/odometry.py."""

import math

import numpy as np

from covey.scenario.fleet import load_scenario
from covey.scenario.policy_file import load_policy
from covey.sim.mission import Mission

DISTANCES = (2, 5, 10, 20)
SEEDS = range(100_000, 100_020)


def slot_errors(percent: float, seed: int) -> list[float]:
    """Return the worst true slot error when the leader passes each distance on open floor."""
    changes = [
        "world={}",
        f"mission.waypoints=[[{DISTANCES[-1] + 5}, 0]]",
        f"faults.odometry_distance={percent / 100}",
        f"faults.odometry_yaw={math.radians(percent) / 10}",
    ]
    samples = Mission(load_scenario("clutter", changes), load_policy(), "safe", seed).run().samples
    passed = [np.flatnonzero(samples["x"][:, 0] > distance)[:1] for distance in DISTANCES]
    return [samples["error"][step].max() if len(step) else math.inf for step in passed]


if __name__ == "__main__":
    print("after", DISTANCES, "m, median of the seeds")
    for share in (0.5, 1, 2):
        medians = np.median([slot_errors(share, seed) for seed in SEEDS], axis=0)
        print(f"{share}% and {share} degrees in 10 m:", medians.round(2))
