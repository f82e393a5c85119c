"""The built-in simulator against Gazebo under the same commands, with ideal lidars.

In the Gazebo environment: python benchmarks/gazebo_fidelity.py
"""

import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from covey.gazebo.lockstep import LockStep
from covey.scenario.fleet import load_scenario
from covey.sim.stage import Stage

RUNS, STEPS, PERIOD = 10, 25, 0.2


def main() -> None:
    """Drive four robots at random for five seconds at a time, and print the differences."""
    scenario = load_scenario("clutter", ["lidar.noise=0", "lidar.dropout=0"])
    random, places, turns, ranges, missed = np.random.default_rng(0), [], [], [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(LockStep(scenario, 0, Path(folder))) as gz,
    ):
        gz.reset()
        began = time.monotonic()
        for _ in range(RUNS):
            ours = Stage(scenario, 0).simulator
            gz.reset()
            for step in range(STEPS):
                if step % 5 == 0:
                    # Whole hundredths within the wheels' limits, which both bases take as they are.
                    command = random.integers((5, -60), (18, 61), 2) / 100 * 1.0001
                gz.step(np.tile(command, (4, 1)), PERIOD)
                ours.step(np.tile(command, (1, 4, 1)), 4)
            bases = ours.bases[0]
            places += list(np.hypot(*(gz.poses[:, :2].T - [bases["x"], bases["y"]])))
            turns += list(abs(np.angle(np.exp(1j * (gz.poses[:, 2] - bases["yaw"])))))
            gz.step(np.zeros((4, 2)), 1.0)
            for k, pose in enumerate(gz.poses):
                ours.place(0, k, pose)
            ours.sense()
            seen = ours.ranges[0] > 0, np.isfinite(gz.ranges)
            ranges += list(abs(ours.ranges[0] - gz.ranges)[seen[0] & seen[1]])
            missed.append((seen[0] != seen[1]).mean())
        pace = RUNS * STEPS / (time.monotonic() - began)
    print("position after 5 s, median and worst (m):", np.percentile(places, (50, 100)).round(4))
    print("heading after 5 s, median and worst (rad):", np.percentile(turns, (50, 100)).round(4))
    print("range, median and 99th percentile (m):", np.percentile(ranges, (50, 99)).round(4))
    print(f"beams that only one returned: {np.mean(missed):.2%}")
    print(f"lock-step, resets included: {pace:.1f} steps a second")


if __name__ == "__main__":
    main()
