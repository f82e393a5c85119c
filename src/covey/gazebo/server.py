"""A Gazebo Sim server of covey's own, through Gazebo's Python bindings."""

import importlib.util
import math
import os
import re
import secrets
import shutil
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from covey.errors import InputError
from covey.gazebo.services import Services, transport_node
from covey.gazebo.world import WorldFile

_FATAL = re.compile(
    r"Failed to (load|find) (system )?plugin|Unable to (create the rendering|find uri)|Error Code"
)
# Gazebo can hang on SIGINT and starts helpers of its own, so a shell outlives both it and us:
# when our end of its input closes, however we ended, it kills the whole process group.
_KEEPER = '("$@" </dev/null; echo "covey: the server exited with $?") & read -r _; kill -KILL 0'
_PATIENCE = 30.0


def require_gazebo() -> None:
    """Refuse to go on without Gazebo and its Python bindings."""
    if not (shutil.which("gz") and importlib.util.find_spec("gz")):
        raise InputError(
            "Gazebo with its Python bindings is not available: run make demo-gazebo, or with a "
            "ROS installation use ros2 launch covey gazebo.launch.py"
        )


class Server:
    """Runs a world until `close`. A `paused` one advances only by `step`, and has a `time`."""

    def __init__(self, world: WorldFile, seed: int, paused: bool = False) -> None:
        require_gazebo()
        # A partition of its own keeps it apart from any other Gazebo on this machine.
        partition = f"covey-{secrets.token_hex(4)}"
        os.environ["GZ_IP"] = "127.0.0.1"
        from gz.msgs.clock_pb2 import Clock
        from gz.transport import SubscribeOptions

        self.node, self._services = transport_node(partition), Services(partition)
        self.time, self._world = -math.inf, world
        self._output: deque[str] = deque(maxlen=5)
        self._failure, self._ticked = "", threading.Event()
        command = [
            "gz",
            "sim",
            "-s",
            "--headless-rendering",
            "--seed",
            str(seed % 2**31 + 1),
            "-v",
            "1",
        ]
        self._process = subprocess.Popen(
            [
                "sh",
                "-c",
                _KEEPER,
                "sh",
                *command,
                *["-r"] * (not paused),
                str(world.path.resolve()),
            ],
            env=os.environ | world.environment() | {"GZ_PARTITION": partition},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        )
        threading.Thread(target=self._listen, daemon=True).start()
        if paused:
            # A paused server repeats its clock as fast as it would step.
            options = SubscribeOptions()
            options.msgs_per_sec = 200
            self.node.subscribe(Clock, f"/world/{world.name}/clock", self._on_clock, options)

    def _on_clock(self, clock: Any) -> None:
        self.time = clock.sim.sec + clock.sim.nsec * 1e-9
        self._ticked.set()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                text = re.sub(r"\x1b\[[0-9;]*m", "", line).strip()
                self._output.append(text)
                if _FATAL.search(text):
                    self._failure = self._failure or text
                if text.startswith("covey: "):
                    self._failure = self._failure or " | ".join(self._output).replace("covey: ", "")

    def check(self) -> None:
        """Raise if the server has died, or runs on without a plugin or a model."""
        if self._failure:
            raise InputError(f"{self._world.path}: Gazebo: {self._failure}")

    def wait_for(self, condition: Callable[[], object], what: str) -> None:
        """Wait until `condition` holds."""
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            self.check()
            if time.monotonic() > deadline:
                raise InputError(f"{self._world.path}: Gazebo: gave up waiting for {what}")
            self._ticked.wait(0.005)
            self._ticked.clear()

    def _request(self, service: str, request: Any) -> None:
        name = f"/world/{self._world.name}/{service}"
        self.wait_for(lambda: name in self.node.service_list(), name)
        if not self._services.call(name, request):
            self.check()
            raise InputError(f"{self._world.path}: Gazebo: {name} failed")

    def step(self, seconds: float) -> None:
        """Advance a paused world by a whole number of physics steps, and wait for it."""
        from gz.msgs.world_control_pb2 import WorldControl

        self.wait_for(lambda: self.time >= 0, "its clock")
        steps = round(seconds / self._world.step)
        end = self.time + (steps - 0.5) * self._world.step
        self._request("control", WorldControl(pause=True, multi_step=steps))
        self.wait_for(lambda: self.time > end, f"its clock to reach {end:.3f} s")

    def place(self, name: str, x: float, y: float, yaw: float) -> None:
        """Put a model on the floor at a pose, from the next step on."""
        from gz.msgs.pose_pb2 import Pose

        pose = Pose(name=name)
        pose.position.x, pose.position.y = x, y
        pose.orientation.z, pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
        self._request("set_pose", pose)

    def close(self) -> None:
        """End the server and all that it started."""
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        assert self._process.stdin
        self._process.stdin.close()
        self._process.wait()
        # Unsubscribing while a callback waits for Python's lock would deadlock: let them drain.
        time.sleep(0.5)
        for topic in self.node.subscribed_topics():
            self.node.unsubscribe(topic)
        self._services.close()
