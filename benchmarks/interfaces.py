"""Each feature through each way of calling it."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from inputs import write_map, write_scenario, write_sdf

from covey.control.signals import Sensed
from covey.control.state import initial_state
from covey.control.tick import tick
from covey.inspection.site import random_site
from covey.inspection.teams import run_for
from covey.inspection.world import Worlds
from covey.scenario.fleet import load_scenario
from covey.scenario.map_file import read_map
from covey.scenario.policy_file import load_policy
from covey.scenario.sdf_file import read_sdf
from covey.sim.mission import Mission


def cpu_seconds(work: Callable[[], object], times: int = 1) -> float:
    """Return what one call takes, after one that is not counted."""
    work()
    began = time.process_time()
    for _ in range(times):
        work()
    return (time.process_time() - began) / times


def _command(*words: object, tries: int = 2) -> float:
    """Return the least wall seconds, start-up included."""
    times = []
    for _ in range(tries):
        began = time.monotonic()
        subprocess.run(
            [sys.executable, "-m", "covey", *map(str, words)], capture_output=True, check=True
        )
        times.append(time.monotonic() - began)
    return min(times)


def commands(folder: Path) -> Iterator[str]:
    """Time the command line."""
    large, out = write_scenario(folder, 40, 200), ("--out", folder / "out", "--force")
    cases = {
        "--help": ("--help",),
        "check demo": ("check", "demo"),
        "check, 40 robots and 200 posts": ("check", large),
        "check, a 6,000 m² map": ("check", write_scenario(folder, area=10)),
        "run demo": ("run", "demo", *out),
        "report of that": ("report", folder / "out"),
        "run, 40 robots and 200 posts": ("run", large, *out),
        "report of those": ("report", folder / "out"),
        "eval clutter --runs 20": ("eval", "clutter", "--runs", 20, "--seed", 700_000, *out),
        "run rooms": ("run", "rooms", "--seed", 700_000, *out),
        "run triangle": ("run", "triangle", *out),
        "sdf demo": ("sdf", "demo", *out),
        "inspect": ("inspect", *out),
    }
    for label, words in cases.items():
        yield f"covey {label}: {_command(*words):.2f} s"


def files(folder: Path) -> Iterator[str]:
    """Time the readers."""
    for times in (1, 10):
        size = 100 * times
        for label, read in {
            f"a map of {6 * size} m²": partial(read_map, write_map(folder, times)),
            f"SDF with {size} models": partial(read_sdf, write_sdf(folder, size), 0.13, [], []),
            f"{size} inline obstacles": partial(load_scenario, write_scenario(folder, posts=size)),
        }.items():
            yield f"{label}: {cpu_seconds(read):.3f} s"


def ticks(_folder: Path) -> Iterator[str]:
    """Time one robot's tick, as a node calls it, on what it senses during a mission."""
    for name in ("demo", "movers", "posts", "rooms", "triangle"):
        mission = Mission(load_scenario(name), load_policy(), "safe", 700_000)
        state, times = initial_state([0]), []
        while not mission.stage.referee.outcome:
            row = Sensed(*(part[:1] for part in mission.sense()))
            began = time.perf_counter()
            tick(mission.params, state, row)
            times.append(1e3 * (time.perf_counter() - began))
            mission.step()
        yield "{}: median {:.3f} ms, 99th percentile {:.2f} ms".format(
            name, *np.percentile(times, (50, 99))
        )


def avoid_rate(count: int, beams: int, robots: int) -> float:
    """Return robot steps a CPU second of the vector environment, under random actions."""
    import gymnasium

    import covey.envs  # noqa: F401

    env = gymnasium.make_vec("covey/Avoid-v0", num_envs=count, beams=beams, robots=robots)
    env.reset(seed=0)
    actions = iter(np.random.default_rng(0).uniform(-1, 1, (201, count, 2)))
    return count / cpu_seconds(lambda: env.step(next(actions)), 200)


def environments(_folder: Path) -> Iterator[str]:
    """Time Gymnasium."""
    for count, beams in ((1, 360), (64, 360), (4096, 360), (4096, 24)):
        yield f"{count} worlds, {beams} beams: {avoid_rate(count, beams, 1):,.0f} steps a second"


def inspection(_folder: Path) -> Iterator[str]:
    """Time the 3D simulator, alone and under each planner."""
    sites = [random_site(700_000 + k) for k in range(32)]
    for count in (1, 32):
        worlds = Worlds(sites[:count])
        actions = iter(np.random.default_rng(0).uniform(-1, 1, (401, count, 4, 5)))
        seconds = cpu_seconds(
            lambda worlds=worlds, actions=actions: worlds.step(next(actions)), 400
        )
        yield f"the simulator alone, {count} sites: {count / seconds:,.0f} team steps a second"
    for method in ("sweep", "nbv"):
        seconds = cpu_seconds(lambda method=method: run_for(method, Worlds(sites[:4]), 72))
        yield f"under {method}: {4 * 72 / seconds:,.0f} team steps a second"


def _live(folder: Path, backend: str, counts: tuple[int, ...]) -> Iterator[str]:
    for count in counts:
        path, out = write_scenario(folder, count), folder / f"out{count}"
        _command("run", path, "--backend", backend, "--speed", 100, "--out", out, tries=1)
        result = json.loads((out / "result.json").read_text())
        yield f"{count} robots: {result['real_time_factor']} times real time"


def nodes(folder: Path) -> Iterator[str]:
    """Time the real nodes against the built-in simulator."""
    return _live(folder, "ros", (4, 12))


def gazebo(folder: Path) -> Iterator[str]:
    """Time them against Gazebo."""
    return _live(folder, "gazebo", (1, 4))
