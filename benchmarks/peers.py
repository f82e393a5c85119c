"""Other simulators beside covey's, in the same process, per CPU second."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from interfaces import avoid_rate, cpu_seconds

from covey.scenario.fleet import load_scenario
from covey.scenario.generators import generate
from covey.scenario.schema import Faults, Lidar
from covey.scenario.world import placed_bodies
from covey.sim.simulator import Simulator


def beside_vmas(_folder: Path) -> Iterator[str]:
    """Step 4,096 worlds of four robots with 24 beams each, under random actions."""
    import torch
    import vmas

    torch.set_num_threads(1)
    env = vmas.make_env("navigation", 4096, seed=0, n_agents=4, n_lidar_rays=24)
    env.reset()
    theirs = 4 * 4096 / cpu_seconds(lambda: env.step(list(torch.rand(4, 4096, 2) * 2 - 1)), 30)
    ours = avoid_rate(4 * 4096, 24, 4)
    yield f"robot steps a second: VMAS {theirs:,.0f}, covey {ours:,.0f}: {ours / theirs:.1f} times"


def beside_irsim(folder: Path) -> Iterator[str]:
    """Step one `clutter` world of four robots by 0.1 s, each scanning 360 beams every step."""
    import irsim

    scenario, obstacles = load_scenario("clutter"), []
    for obstacle in generate("clutter", 700_000):
        if obstacle.circle:
            x, y, radius, yaw = *obstacle.circle, 0
            shape = {"name": "circle", "radius": radius}
        else:
            x, y, length, width, yaw = obstacle.box
            shape = {"name": "rectangle", "length": length, "width": width}
        obstacles.append({"shape": shape, "state": [x, y, yaw]})
    lidar = {
        "name": "lidar2d",
        "range_max": 3.5,
        "angle_range": 6.28,
        "number": 360,
        "noise": True,
        "std": 0.01,
    }
    body = {
        "kinematics": {"name": "diff"},
        "shape": {"name": "circle", "radius": 0.2},
        "sensors": [lidar],
    }
    starts = (scenario.starts + np.array([0.5, 0, 0])).tolist()
    world = {
        "width": 20,
        "height": 9,
        "offset": [-4.5, -5],
        "step_time": 0.1,
        "collision_mode": "unobstructed",
    }
    robots = [body | {"state": start, "goal": [99, 99, 0]} for start in starts]
    (folder / "world.yaml").write_text(
        json.dumps({"world": world, "robot": robots, "obstacle": obstacles})
    )
    env = irsim.make(
        str(folder / "world.yaml"), display=False, disable_all_plot=True, log_level="ERROR"
    )
    commands = np.tile([0.1, 0.5], (1, 4, 1))
    theirs = 1 / cpu_seconds(
        lambda: env.step(list(commands[0, ..., None]), action_id=[0, 1, 2, 3]), 125
    )
    simulator = Simulator(scenario.robot, Lidar(rate=10), Faults(), 1, 4, 0.1)
    simulator.load(0, placed_bodies(scenario, 700_000), np.array(starts), 0)
    ours = 1 / cpu_seconds(lambda: simulator.step(commands), 12_500)
    yield f"steps a second: IR-SIM {theirs:,.0f}, covey {ours:,.0f}: {ours / theirs:.0f} times"
