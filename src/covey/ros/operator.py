"""The operator's end: listens to the fleet's diagnostics, and gives orders."""

import math
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from std_msgs.msg import String

from covey.ros.process import CoveyNode
from covey.ros.topics import DIAGNOSTICS, ORDERS, PREFIX


class Operator(CoveyNode):
    """`reports` holds each controller's last diagnostic values, with its `message`."""

    def __init__(self) -> None:
        super().__init__(f"covey_operator_{os.getpid()}")
        self.reports: dict[str, dict[str, str]] = {}
        self._heard: dict[str, float] = {}
        self._orders = self.create_publisher(String, ORDERS, 10)
        self.create_subscription(DiagnosticArray, DIAGNOSTICS, self._on_diagnostics, 100)

    def _on_diagnostics(self, diagnostics: Any) -> None:
        for status in diagnostics.status:
            if status.name.startswith(PREFIX) and status.values:
                values = {pair.key: pair.value for pair in status.values}
                self.reports[status.hardware_id] = values | {"message": status.message}
                self._heard[status.hardware_id] = self.now()

    def age(self, name: str) -> float:
        """Return the seconds since a robot's controller reported."""
        return self.now() - self._heard.get(name, -math.inf)

    def wait(self, seconds: float, until: Callable[[], bool] = bool) -> bool:
        """Listen for `seconds`, or `until` something holds. Return whether it does."""
        deadline = self.now() + seconds
        while not until() and self.now() < deadline and not self.finished.is_set():
            self.runner.spin_once(timeout_sec=0.02)
        return until()

    @contextmanager
    def repeating(self, word: str) -> Iterator[None]:
        """Keep giving an order while other work is done. If that fails, go on for a while."""
        done = threading.Event()

        def repeat() -> None:
            while not done.wait(0.02):
                self._orders.publish(String(data=word))

        thread = threading.Thread(target=repeat)
        thread.start()
        try:
            yield
        except Exception:
            self.wait(3.0)
            raise
        finally:
            done.set()
            thread.join()

    def order(self, word: str, names: list[str], seconds: float) -> list[str]:
        """Repeat `start` or `stop` until every robot confirms it. Return those that have not."""
        self.reports.clear()

        def waiting() -> list[str]:
            return [name for name in names if self.reports.get(name, {}).get("order") != word]

        deadline = self.now() + seconds
        while waiting() and self.now() < deadline and not self.finished.is_set():
            self._orders.publish(String(data=word))
            self.wait(0.1)
        return waiting()
