"""Real Gazebo, headless."""

import json
import math
import os
import signal
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest
from lab import until
from PIL import Image
from support import IDEAL_LIDAR, SHARED, SQUARE, covey, needs_shared, scenario, write_scenario

from covey.gazebo.lockstep import LockStep
from covey.report.recording import read_trajectory
from covey.sim.stage import Stage

ALONE = [(0, 0, 0)]
PHYSICS = "<physics type='ode'><max_step_size>0.005</max_step_size></physics>"
FLOOR_WORLD = f"<sdf version='1.7'><world name='mine'>{PHYSICS}{{}}</world></sdf>"


def run(path, *options):
    out = path.parent / "out"
    done = covey("run", path, "--backend", "gazebo", "--speed", 2, "--out", out, *options)
    result = json.loads((out / "result.json").read_text()) if done.returncode < 2 else None
    return done, result


def processes_of(folder):
    """Return the ids and command lines of processes that were given a file in `folder`."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if str(folder) in (line := entry.read_text()):
                found[int(entry.parent.name)] = line
    return found


def scans_agree(loaded, folder):
    with closing(LockStep(loaded, 0, folder)) as gazebo:
        gazebo.reset()
    ours = Stage(loaded, 0).simulator.ranges[0]
    theirs = np.where(np.isfinite(gazebo.ranges), gazebo.ranges, 0)
    assert (ours > 0).mean() > 0.1
    return (abs(ours - theirs) < 0.03).mean() > 0.96


def test_four_robots_pass_fixed_appearing_and_moving_obstacles(tmp_path):
    obstacles = [
        {"circle": [1.5, -1.2, 0.2]},
        {"box": [2.2, 0.05, 0.4, 0.4], "appears_within": 0.7},
        {"circle": [3.8, 2, 0.25], "to": [3.8, -3.5], "speed": 0.15},
    ]
    done, result = run(write_scenario(tmp_path / "s.yaml", SQUARE, (6.5, 0), obstacles))
    assert done.returncode == 0, done.stdout + done.stderr
    assert (result["backend"], result["contacts"]) == ("gazebo", 0)
    track = read_trajectory(tmp_path / "out/trajectory.csv", [f"tb3_{k}" for k in range(4)])
    assert abs(track["y"][track["x"][:, 0] < 1.1, 0]).max() < 0.05, "the box is not there yet"
    assert "mover" in track["reason"]
    assert not processes_of(tmp_path)


def test_a_burger_on_wheel_odometry(tmp_path):
    obstacles = [{"circle": [1, 2, 0.2]}]
    path = write_scenario(tmp_path / "s.yaml", [(0, 2, 1)], (2, 2), obstacles, model="burger")
    done, _ = run(path, "--wheel-odometry")
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_contact_below_the_lidar_is_reported(tmp_path):
    box = "<geometry><box><size>0.2 3 0.1</size></box></geometry>"
    link = f"<link name='l'><collision name='c'>{box}</collision></link>"
    kerb = f"<model name='kerb'><static>1</static><pose>1 0 0 0 0 0</pose>{link}</model>"
    (tmp_path / "w.world").write_text(FLOOR_WORLD.format(kerb))
    done, result = run(write_scenario(tmp_path / "s.yaml", ALONE, world={"file": "w.world"}))
    assert done.returncode == 1, done.stdout + done.stderr
    assert (result["outcome"], result["at_fault"]) == ("contact", 1)
    assert result["reason"] == "tb3_0 touched something that the lidar cannot see"


def test_lock_step_and_reset(tmp_path):
    with closing(LockStep(scenario(SQUARE[:2]), 0, tmp_path)) as gazebo:
        for _ in range(2):
            gazebo.reset()
            assert gazebo.poses == pytest.approx(np.array(SQUARE[:2]), abs=2e-3)
            began = gazebo.time
            for _ in range(10):
                gazebo.step(np.array([[0.2, 0], [0, 1]]), 0.2)
            assert gazebo.time - began == pytest.approx(2)
            assert gazebo.poses == pytest.approx(
                np.array([[0.38, 0, 0], [0, -1.25, 1.93]]), abs=0.04
            )


def test_scans_of_obstacles_teammates_and_a_map_match_the_built_in_simulator(tmp_path):
    pixels = np.full((50, 60), 254, np.uint8)
    pixels[5:12, 40:50] = 0
    Image.fromarray(pixels).save(tmp_path / "m.pgm")
    header = {"image": "m.pgm", "resolution": 0.1, "origin": [-2, -3, 0.2], "negate": 0}
    (tmp_path / "m.yaml").write_text(
        json.dumps(header | {"occupied_thresh": 0.65, "free_thresh": 0.2})
    )
    obstacles = [{"circle": [1, 0.5, 0.2]}, {"box": [1.2, -1, 0.8, 0.3, 0.5]}]
    starts, world = [(0, 0, 0.4), (0, -0.8, math.pi)], {"file": str(tmp_path / "m.yaml")}
    assert scans_agree(
        scenario(starts, (1, 0), obstacles, world=world, lidar=IDEAL_LIDAR), tmp_path
    )


@needs_shared
def test_a_users_world_with_meshes_is_used_as_it_is(tmp_path):
    world = {"file": str(SHARED / "data/turtlebot3_worlds/jazzy/worlds/turtlebot3_world.world")}
    assert scans_agree(scenario([(-2, -0.5, 0)], world=world, lidar=IDEAL_LIDAR), tmp_path)


def test_a_plugin_that_fails_to_load_is_named(tmp_path):
    (tmp_path / "w.world").write_text(FLOOR_WORLD.format("<plugin filename='absent' name='a::B'/>"))
    done, _ = run(write_scenario(tmp_path / "s.yaml", ALONE, world={"file": "w.world"}))
    assert done.returncode == 2
    assert "Gazebo: " in done.stderr
    assert "absent" in done.stderr
    assert not processes_of(tmp_path)


@pytest.mark.parametrize(
    ("victim", "number", "words"),
    [
        ("server", signal.SIGKILL, "the server exited"),
        ("server", signal.SIGSTOP, "clock has stood"),
        ("covey", signal.SIGKILL, ""),
    ],
)
def test_a_dead_or_paused_server_is_named_and_nothing_is_left(tmp_path, victim, number, words):
    path, log = write_scenario(tmp_path / "s.yaml", ALONE, (50, 0)), tmp_path / "log"
    command = [sys.executable, "-m", "covey", "run", path, "--backend", "gazebo", "--out", tmp_path]
    with log.open("w") as file, subprocess.Popen(command, stderr=file) as process:
        try:
            until(lambda: "driving" in log.read_text(), 180)
            ours = processes_of(tmp_path / "world.sdf")
            server = max(pid for pid, line in ours.items() if not line.startswith("sh\0"))
            os.kill(server if victim == "server" else process.pid, number)
            assert process.wait(30) == (2 if victim == "server" else -number)
        finally:
            process.terminate()
    until(lambda: not processes_of(tmp_path), 30)
    assert words in log.read_text()
