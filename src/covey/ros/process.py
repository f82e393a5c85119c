"""The life of a node's process."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from covey.errors import InputError
from covey.lifetime import interruptions

_Value = TypeVar("_Value", str, int, float, bool)


class CoveyNode(Node):  # type: ignore[misc]
    """A node that can end its process, and gets the last word when it does."""

    def __init__(self, name: str) -> None:
        super().__init__(name, start_parameter_services=False)
        self.finished = threading.Event()
        self.simulated = bool(self.get_parameter("use_sim_time").value)
        # A Pi's wall clock jumps when it is set, so a real robot's timers and ages avoid it.
        self._timing = (
            self.get_clock() if self.simulated else Clock(clock_type=ClockType.STEADY_TIME)
        )
        self.runner = SingleThreadedExecutor()
        self.runner.add_node(self)

    def setting(self, name: str, default: _Value) -> _Value:
        """Declare a ROS parameter and return its value."""
        return type(default)(self.declare_parameter(name, default).value)

    def now(self) -> float:
        """Return seconds on a steady clock, or the simulator's under `use_sim_time`."""
        return float(self._timing.now().nanoseconds * 1e-9)

    def every(self, seconds: float, callback: Callable[[], None]) -> Any:
        """Call `callback` periodically, by the clock of `now`."""
        return self.create_timer(seconds, callback, clock=self._timing)

    def work(self) -> None:
        """Do one round of work, in well under a second."""
        self.runner.spin_once(timeout_sec=0.1)

    def close(self) -> None:
        """Run once before the process ends, for whatever reason, while ROS still works."""


def refuse_company(node: CoveyNode, names: tuple[str, ...]) -> None:
    """Refuse to simulate robots that already exist, in another simulation or in reality."""
    for topic in ("/clock", *(f"/{name}/odom" for name in names)):
        if node.count_publishers(topic) > 1:
            raise InputError(
                f"{topic} has another publisher: stop that simulator or robot, or set another "
                "ROS_DOMAIN_ID"
            )


def avoid_shared_memory() -> None:
    """Keep this process to UDP, if called before ROS starts.

    Over Fast DDS's shared memory, a peer that is killed can block `publish` for seconds.
    """
    os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")


_Node = TypeVar("_Node", bound=CoveyNode)


@contextmanager
def running(make_node: Callable[[], _Node], arguments: list[str] | None = None) -> Iterator[_Node]:
    """Give a node, whose `finished` is set by SIGINT, SIGTERM or SIGHUP, and close it after."""
    with interruptions() as interrupted, ExitStack() as stack:
        # Under rclpy's own handlers, a zero velocity published at shutdown is lost.
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(rclpy.shutdown)
        node = make_node()
        node.finished = interrupted
        for step in (node.destroy_node, node.runner.shutdown, node.close):
            stack.callback(step)
        yield node


def serve(make_node: Callable[[], CoveyNode]) -> None:
    """Run a node until it finishes. Bad input exits with 2."""
    try:
        with running(make_node) as node:
            while not node.finished.is_set():
                node.work()
    except InputError as error:
        print(f"covey: {error}", file=sys.stderr)
        sys.exit(2)
