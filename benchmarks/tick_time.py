"""Times one robot's tick, as a node calls it: python benchmarks/tick_time.py SCENARIO..."""

import sys
import time

import numpy as np

from covey.control.signals import Sensed
from covey.control.state import initial_state
from covey.control.tick import tick
from covey.scenario.fleet import load_scenario
from covey.scenario.policy_file import load_policy
from covey.sim.mission import Mission

SEEDS = range(100_000, 100_003)


def tick_times(name: str, seed: int) -> list[float]:
    """Run a mission, and tick a copy of each robot alone on what it senses."""
    mission = Mission(load_scenario(name), load_policy(), "safe", seed)
    states, times = [initial_state([k]) for k in range(len(mission.state))], []
    while not mission.stage.referee.outcome:
        sensed = mission.sense()
        for k, state in enumerate(states):
            row = Sensed(*(part[k : k + 1] for part in sensed))
            began = time.perf_counter()
            tick(mission.params, state, row)
            times.append(time.perf_counter() - began)
        mission.step()
    return times


if __name__ == "__main__":
    tick_times("demo", 0)
    for scenario in sys.argv[1:]:
        samples = 1e3 * np.concatenate([tick_times(scenario, seed) for seed in SEEDS])
        median, tail = np.percentile(samples, (50, 99))
        print(f"{scenario}: median {median:.3f} ms, 99th percentile {tail:.2f} ms")
