"""The only publisher of `cmd_vel`. The base keeps its last command for ever; this does not."""

import math
import secrets
from typing import Any

from geometry_msgs.msg import Twist
from std_msgs.msg import String

from covey.ros.process import CoveyNode, avoid_shared_memory, serve
from covey.ros.topics import LATEST, ORDERS, is_stop
from covey.ros.wheels import Wheels

TIMEOUT = 0.22
PERIOD = 0.1


class Watchdog(CoveyNode):
    """Passes on the controller's requests, and commands zero when they stop or are forbidden.

    It beats on `watchdog` with its identity, the type of `cmd_vel`, and whether a base listens.
    """

    def __init__(self) -> None:
        super().__init__("watchdog")
        self._wheels = Wheels(self, self.setting("cmd_vel", "auto"))
        self._identity, self._heard, self._stopped = secrets.token_hex(4), -math.inf, False
        self._beat = self.create_publisher(String, "watchdog", LATEST)
        self.create_subscription(Twist, "cmd_request", self._on_request, LATEST)
        self.create_subscription(String, ORDERS, self._on_order, 10)
        self.every(PERIOD, self._on_timer)
        self.every(0.5, self._wheels.adapt)

    def _on_request(self, request: Any) -> None:
        if math.isfinite(request.linear.x + request.angular.z) and not self._stopped:
            self._heard = self.now()
            self._wheels.send(request)

    def _on_order(self, order: Any) -> None:
        self._stopped = is_stop(order.data)
        if self._stopped:
            self._heard = -math.inf
            self._wheels.send(Twist())

    def _on_timer(self) -> None:
        if not 0 <= self.now() - self._heard <= TIMEOUT:
            self._wheels.send(Twist())
        words = self._identity, self._wheels.kind or "auto", int(self._wheels.heard)
        self._beat.publish(String(data=" ".join(map(str, words))))

    def close(self) -> None:
        """Leave the wheels at zero."""
        self._wheels.halt()


def main() -> None:
    """Run the node."""
    avoid_shared_memory()
    serve(Watchdog)


if __name__ == "__main__":
    main()
