"""The only publisher of `cmd_vel`. The base keeps its last command for ever; this does not."""

import math
from typing import Any

from geometry_msgs.msg import Twist
from rclpy.duration import Duration

from covey.ros.process import CoveyNode, serve

TIMEOUT = 0.25


class Watchdog(CoveyNode):
    """Passes on the controller's requests, and commands zero when they stop."""

    def __init__(self) -> None:
        super().__init__("watchdog")
        self._heard = -math.inf
        self._wheels = self.create_publisher(Twist, "cmd_vel", 1)
        self.create_subscription(Twist, "cmd_request", self._on_request, 1)
        self.create_timer(0.1, self._on_timer)

    def _on_request(self, request: Any) -> None:
        if math.isfinite(request.linear.x + request.angular.z):
            self._heard = self.now()
            self._wheels.publish(request)

    def _on_timer(self) -> None:
        if self.now() - self._heard > TIMEOUT:
            self._wheels.publish(Twist())

    def close(self) -> None:
        """Leave the wheels at zero."""
        self._wheels.publish(Twist())
        self._wheels.wait_for_all_acked(Duration(seconds=1))


def main() -> None:
    """Run the node."""
    serve(Watchdog)


if __name__ == "__main__":
    main()
