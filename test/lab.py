"""A lab for tests: stand-in bases, and the `covey` commands that a user would type."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from standin import BOARD
from support import ROOT, write_scenario

from covey.lifetime import die_with_parent


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def children(process, word):
    """Return the ids of a process's own children that run the node `word`."""
    ids = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return [int(i) for i in ids if f"covey.ros.{word}" in Path(f"/proc/{i}/cmdline").read_text()]


class Lab:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def set_up(self, starts, goal, obstacles=(), **keys):
        """The robots' scenario has no `world` key; only the stand-ins know the obstacles."""
        self.world = write_scenario(self.folder / "world.yaml", starts, goal, obstacles)
        self.scenario = write_scenario(self.folder / "lab.yaml", starts, goal, **keys)
        self.names = [f"tb3_{k}" for k in range(len(starts))]
        self.board = np.memmap(self.folder / "board", BOARD, "w+", shape=len(starts))
        self.board["x"], self.board["y"], self.board["yaw"] = np.transpose(starts)
        self.board["least_clearance"], self.board["voltage"] = 9, 12.2
        self.targets = np.array(starts)[:, :2] - starts[0][:2] + goal
        return self.board

    def spawn(self, *command, prefix=()):
        words = [*prefix, sys.executable, *map(str, command)]
        process = subprocess.Popen(words, start_new_session=True, preexec_fn=die_with_parent)
        self.processes.append(process)
        return process

    def bases(self, kind="twist", names=None, prefix=()):
        script, board = ROOT / "test/standin.py", self.folder / "board"
        return self.spawn(script, self.world, board, kind, *(names or self.names), prefix=prefix)

    def up(self, *options, scenario=None, prefix=()):
        return self.spawn("-m", "covey", "up", scenario or self.scenario, *options, prefix=prefix)

    def covey(self, command, *options, prefix=()):
        words = [*prefix, sys.executable, "-m", "covey", command, self.scenario, *options]
        return subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=120)

    def start(self, prefix=()):
        until(lambda: self.covey("start", prefix=prefix).returncode == 0, 180)

    def wait_until_driving(self, robots=slice(None)):
        until(lambda: (self.board["v"][robots] > 0.1).all(), 180)

    def stands_still(self, seconds):
        """Return whether nothing moves for that long, once it has had time to brake."""
        time.sleep(0.5)
        before = self.board[["x", "y", "yaw"]].tolist()
        time.sleep(seconds)
        return self.board[["x", "y", "yaw"]].tolist() == before

    def seconds_to_zero(self, fault, robot=0):
        """Return how long after `fault()` the base was last commanded to move."""
        self.wait_until_driving(robot)
        began, row = time.monotonic(), self.board[robot]
        fault()
        time.sleep(1.2)
        assert row["command_v"] == row["command_w"] == 0
        return row["zeroed_at"] - began

    def errors(self):
        return np.hypot(*(self.targets.T - [self.board["x"], self.board["y"]]))

    def arrives(self, seconds=120, within=0.15):
        until(
            lambda: self.errors().max() < within or not self.board["least_clearance"].all(), seconds
        )
        return self.board["least_clearance"].min() > 0

    def end(self, process, number=signal.SIGTERM):
        process.send_signal(number)
        return process.wait(60)

    def kill_everything_of(self, up):
        for pid in [up.pid, *children(up, "watchdog"), *children(up, "controller")]:
            os.kill(pid, signal.SIGKILL)
        up.wait()

    def close(self):
        for process in reversed(self.processes):
            self.end(process)
