import json
import os
import signal

import numpy as np
from lab import children
from support import SQUARE, write_scenario


def test_the_fleet_finishes_after_the_leaders_processes_are_killed(lab, probe, tmp_path):
    from nav_msgs.msg import Odometry

    path = write_scenario(tmp_path / "s.yaml", SQUARE, (3.5, -1), [{"circle": [2, -0.6, 0.15]}])
    run = lab.spawn("-m", "covey", "run", path, "--backend", "ros", "--speed", 9, "--out", tmp_path)
    poses = probe.collect(Odometry, "/tb3_0/odom")
    probe.until(lambda: poses and poses[-1].pose.pose.position.x > 0.5, 200)
    for node in ("controller", "watchdog"):
        os.kill(children(run, node)[0], signal.SIGKILL)
    assert run.wait(300) == 0
    result = json.loads((tmp_path / "result.json").read_text())
    assert (result["leader"], result["lost"], result["contacts"]) == ("tb3_1", ["tb3_0"], 0)


def test_explorers_publish_their_map(lab, probe, tmp_path):
    from nav_msgs.msg import OccupancyGrid

    from covey.ros.topics import LATCHED

    mission = {"waypoints": [], "explore": True, "split": True, "bounds": [-1, -2, 5.5, 1]}
    path = write_scenario(
        tmp_path / "s.yaml", SQUARE[:2], (0, 0), [{"box": [1, 1, 1, 1]}], mission=mission
    )
    run = lab.spawn("-m", "covey", "run", path, "--backend", "ros", "--speed", 9, "--out", tmp_path)
    maps = probe.collect(OccupancyGrid, "/covey/map", LATCHED)
    probe.until(lambda: run.poll() is not None, 300)
    assert json.loads((tmp_path / "result.json").read_text())["coverage"] > 0.95
    info = maps[-1].info
    cells = np.reshape(maps[-1].data, (info.height, info.width))

    def at(x, y):
        origin = info.origin.position
        return cells[int((y - origin.y) / info.resolution), int((x - origin.x) / info.resolution)]

    assert (at(0.55, 0.95), at(1, 1), at(3, -1)) == (100, -1, 0)
    assert run.returncode == 0
