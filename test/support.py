"""Builders that tests share."""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import shapely
from shapely import affinity

from covey.scenario.fleet import load_scenario, resolve
from covey.scenario.schema import ScenarioFile
from covey.scenario.yaml_file import validate

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")

SQUARE = [(0, 0, 0), (0, -1.25, 0), (-1.25, 0, 0), (-1.25, -1.25, 0)]
IDEAL_LIDAR = {"noise": 0, "dropout": 0}


def content(starts=SQUARE, goal=(3, 0), obstacles=(), **keys):
    if len(obstacles):
        keys["world"] = {"obstacles": list(obstacles)} | keys.get("world", {})
    return {
        "robots": [{"name": f"tb3_{k}", "start": list(s)} for k, s in enumerate(starts)],
        "mission": {"waypoints": [list(goal)]} | keys.pop("mission", {}),
    } | keys


def scenario(*args, **keys):
    return resolve(validate(content(*args, **keys), ScenarioFile, "test.yaml"), Path("test.yaml"))


def shipped(name, **keys):
    loaded = load_scenario(name)
    return resolve(validate(loaded.file.model_dump() | keys, ScenarioFile, name), loaded.path)


def write_scenario(path, *args, **keys):
    path.write_text(json.dumps(content(*args, **keys)))
    return path


def covey(*words, cwd=None):
    command = [sys.executable, "-m", "covey", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, timeout=500)


def footprint(x, y, yaw):
    """A Waffle Pi's body and wheels, written out apart from the profile."""
    shape = shapely.box(-0.197, -0.133, 0.069, 0.133) | shapely.box(-0.033, -0.153, 0.033, 0.153)
    return affinity.translate(affinity.rotate(shape, yaw, (0, 0), use_radians=True), x, y)


def distance_to(shape, body):
    edges = body.edges
    if edges[0, 4]:
        return max(shape.distance(shapely.Point(edges[0, :2])) - edges[0, 4], 0)
    return shapely.distance(shape, shapely.linestrings(edges[:, :4].reshape(-1, 2, 2))).min()


def bounds(body):
    points = np.vstack([body.edges[:, :2], body.edges[:, 2:4]])
    radius = body.edges[0, 4]
    return (*(points.min(0) - radius), *(points.max(0) + radius))


def check_link(sender, receiver):
    """What a learner relies on, whatever carries its packets. `sender` is learner 0's link."""
    from lab import until

    from covey.learn.consensus import Packet

    assert receiver.poll() == []
    until(lambda: sender.send([Packet(0, 1, np.zeros(700_000, "f4"))]) or receiver.poll())
    for step in (2, 3):
        sender.send([Packet(0, step, np.full(700_000, step / 4, "f4"))])
    time.sleep(1)
    (packet,) = receiver.poll()
    assert (packet.sender, packet.step, set(packet.weights)) == (0, 3, {0.75})
    assert receiver.poll() == []
