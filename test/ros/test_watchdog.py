import math

import pytest

from covey.deploy.nodes import NodeSpec
from covey.deploy.processes import start, stop


@pytest.mark.parametrize("fault", ["silence", "nan", "sigterm"])
def test_the_wheels_end_at_zero(probe, fault):
    from geometry_msgs.msg import Twist

    from covey.ros.messages import twist

    request = [twist(0.2, 0.1)]
    wheels = probe.collect(Twist, "/bot/cmd_vel")
    publisher = probe.node.create_publisher(Twist, "/bot/cmd_request", 1)
    timer = probe.node.create_timer(0.05, lambda: publisher.publish(request[0]))
    watchdog = start(NodeSpec("watchdog", "bot", {"cmd_vel": "auto"}))
    try:
        probe.until(lambda: wheels[-1:] == request)
        if fault == "silence":
            timer.cancel()
        elif fault == "nan":
            request[0] = twist(math.nan, 0)
        else:
            stop([watchdog])
        probe.until(lambda: wheels[-1] == Twist(), 5)
    finally:
        stop([watchdog])
    assert all(math.isfinite(message.linear.x) for message in wheels)
