"""A square on odometry, with and without the correction: python benchmarks/odometry.py."""

import math

import numpy as np

from covey.scenario.fleet import load_scenario
from covey.scenario.policy_file import load_policy
from covey.sim.mission import Mission

DISTANCES = (5, 20, 100)
SEEDS = range(100_000, 100_020)
DRIFT = (
    "world={}",
    "mission={waypoints: [[104, 0]], timeout: 470}",
    f"faults={{odometry_distance: 0.02, odometry_yaw: {math.radians(2) / 10}}}",
)


def worst_errors(seed: int, *changes: str) -> list[float]:
    """Return how far any true distance between robots has been from the shape's, by each mark."""
    scenario = load_scenario("clutter", DRIFT + changes)
    samples = Mission(scenario, load_policy(), "safe", seed).run().samples
    places, slots = samples["x"] + 1j * samples["y"], scenario.offsets @ (1, 1j)
    errors = abs(abs(places[:, :, None] - places[:, None]) - abs(slots[:, None] - slots))
    travelled = np.cumsum(abs(np.diff(places[:, 0], prepend=0)))
    return [errors[travelled <= distance].max() for distance in DISTANCES]


if __name__ == "__main__":
    print("up to", DISTANCES, "m")
    for label, changes in (("corrected", ()), ("not", ("control.without=[correction]",))):
        table = [worst_errors(seed, *changes) for seed in SEEDS]
        print(label, "median", np.median(table, 0).round(3), "worst", np.max(table, 0).round(3))
