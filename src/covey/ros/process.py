"""The life of a node's process."""

import signal
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from covey.errors import InputError

_Value = TypeVar("_Value", str, int, float, bool)


class CoveyNode(Node):  # type: ignore[misc]
    """A node that can end its process, and gets the last word when it does."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.finished = threading.Event()

    def setting(self, name: str, default: _Value) -> _Value:
        """Declare a ROS parameter and return its value."""
        return type(default)(self.declare_parameter(name, default).value)

    def now(self) -> float:
        """Return seconds on the node's clock, which is simulated under `use_sim_time`."""
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def work(self, executor: Any) -> None:
        """Do one round of work, in well under a second."""
        executor.spin_once(timeout_sec=0.1)

    def close(self) -> None:
        """Run once before the process ends, for whatever reason, while ROS still works."""


def serve(make_node: Callable[[], CoveyNode]) -> None:
    """Run a node until it finishes, or until SIGINT or SIGTERM. Bad input exits with 2."""
    interrupted = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: interrupted.set())
    # Under rclpy's own handlers, a zero velocity published at shutdown is lost.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = make_node()
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        try:
            while not (interrupted.is_set() or node.finished.is_set()):
                node.work(executor)
        finally:
            node.close()
            executor.shutdown()
            node.destroy_node()
    except InputError as error:
        print(f"covey: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        rclpy.shutdown()
