"""Starts a list of nodes without `ros2 launch`, and leaves none behind."""

import importlib.util
import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import IO, TYPE_CHECKING

from covey.errors import InputError
from covey.lifetime import die_with_parent, interruptions

if TYPE_CHECKING:
    from covey.deploy.nodes import NodeSpec

_GRACE = 20.0
_BAD_INPUT = 2


def require_ros() -> None:
    """Refuse to go on without rclpy."""
    if importlib.util.find_spec("rclpy") is None:
        raise InputError(
            "ROS 2 is not available: source its setup.bash, or on a machine without ROS run "
            "pip install '.[ros]' in covey's folder"
        )


def command_line(node: "NodeSpec") -> list[str]:
    """Return the command that starts `node`."""
    words = [sys.executable, "-m", f"covey.ros.{node.executable}", "--ros-args"]
    words += ["-r", f"__ns:=/{node.namespace}"]
    for name, value in node.parameters.items():
        # ROS reads each value as YAML, in which a JSON string stays a string.
        words += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return words


def start(node: "NodeSpec", stdout: int | None = None) -> "subprocess.Popen[str]":
    """Start `node`. It is outside the terminal's process group, so that it is stopped in order."""
    return subprocess.Popen(
        command_line(node),
        env=os.environ | node.environment,
        stdin=subprocess.DEVNULL,
        stdout=stdout,
        text=True,
        start_new_session=True,
        preexec_fn=die_with_parent,
    )


def stop(processes: "list[subprocess.Popen[str]]") -> None:
    """Ask processes to end, and kill those that do not."""
    for process in processes:
        process.terminate()
        process.send_signal(signal.SIGCONT)
    deadline = time.monotonic() + _GRACE
    for process in processes:
        try:
            process.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def run_nodes(nodes: "list[NodeSpec]", progress: Callable[[float], object] = float) -> None:
    """Run `nodes` until they are done, or until SIGINT or SIGTERM."""
    processes: list[subprocess.Popen[str]] = []
    respawned = [0.0] * len(nodes)
    with interruptions() as interrupted, ExitStack() as stack:
        stack.callback(stop, processes)
        for node in nodes:
            processes.append(start(node, subprocess.PIPE if node.decisive else None))
        for process in processes:
            if process.stdout:
                threading.Thread(
                    target=_relay, args=(process.stdout, progress), daemon=True
                ).start()
        while not interrupted.wait(0.1):
            for k, node in enumerate(nodes):
                status, name = processes[k].poll(), f"/{node.namespace}/{node.executable}"
                if status is None:
                    continue
                if node.respawn and status != _BAD_INPUT:
                    if time.monotonic() > respawned[k] + 2:
                        print(f"covey: {name} exited with {status}; restarting", file=sys.stderr)
                        processes[k], respawned[k] = start(node), time.monotonic()
                # A simulated robot whose node is killed stands still, as a real one would.
                elif status > 0 or (status and node.decisive):
                    raise InputError(f"{name} exited with {status}")
                elif node.decisive:
                    return
            finite = [p for p, node in zip(processes, nodes, strict=True) if node.finite]
            if finite and all(process.returncode is not None for process in finite):
                return


def _relay(lines: IO[str], progress: Callable[[float], object]) -> None:
    with lines:
        for line in lines:
            if found := re.fullmatch(r"simulated (\d+) s\n", line):
                progress(float(found[1]))
