"""Real nodes in their own processes, against the built-in simulator."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import covey, write_scenario

from covey.deploy.nodes import simulation_nodes
from covey.report.recording import read_trajectory
from covey.scenario.fleet import load_scenario

NAMES = [f"tb3_{k}" for k in range(4)]


def test_the_same_mission_arrives_in_process_and_over_ros(tmp_path):
    starts = [(1, 1, 0.3), (1, -0.25, -0.4), (-0.25, 1, 0), (-0.25, -0.25, 0)]
    obstacles = [{"circle": [2.5, 0.75, 0.2]}, {"box": [3.5, -0.5, 0.4, 0.4]}]
    path = write_scenario(tmp_path / "it's a: 1.yaml", starts, (6.5, 1), obstacles)
    runs = {}
    for backend in ("sim", "ros"):
        out = tmp_path / backend
        done = covey("run", path, "--backend", backend, "--speed", 100, "--out", out)
        assert done.returncode == 0, done.stdout + done.stderr
        assert json.loads((out / "result.json").read_text())["backend"] == backend
        runs[backend] = read_trajectory(out / "trajectory.csv", NAMES)
        assert "avoid" in runs[backend]["mode"]
    assert runs["ros"]["t"][-1, 0] == pytest.approx(runs["sim"]["t"][-1, 0], abs=4)
    for axis in "xy":
        assert np.abs(runs["ros"][axis][-1] - runs["sim"][axis][-1]).max() < 0.4


def test_simulated_nodes_are_confined_to_this_machine():
    nodes = simulation_nodes(load_scenario("demo"), "paper", None, 0, 1.0, Path("out"))
    assert [node.executable for node in nodes] == [
        "sim",
        "monitor",
        *["watchdog", "controller"] * 4,
    ]
    assert {node.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] for node in nodes} == {"LOCALHOST"}


def test_an_interrupted_run_is_saved_and_leaves_no_process(tmp_path, probe):
    from std_msgs.msg import Float32

    path = write_scenario(tmp_path / "far.yaml", [(0, 0, 0)], (50, 0))
    command = [sys.executable, "-m", "covey", "run", path, "--backend", "ros", "--out", tmp_path]
    with subprocess.Popen(command) as run:
        try:
            errors = probe.collect(Float32, "/tb3_0/formation_error")
            probe.until(lambda: len(errors) > 20, 300)
            children = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
        finally:
            run.send_signal(signal.SIGINT)
    assert run.returncode == 1
    assert json.loads((tmp_path / "result.json").read_text())["outcome"] == "stopped"
    assert len(children) == 4
    assert not any(Path("/proc", pid).exists() for pid in children)
