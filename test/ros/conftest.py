import itertools
import os
import time

import pytest
from hosts import bridged_hosts
from lab import Lab

_turns = itertools.count()


@pytest.fixture(autouse=True)
def domain(monkeypatch, tmp_path):
    """Keep each test's nodes apart from those of other tests and of other workers."""
    pytest.importorskip("rclpy")
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
    monkeypatch.setenv("ROS_DOMAIN_ID", str(20 + 5 * (worker % 16) + next(_turns) % 5))


@pytest.fixture
def lab(domain, tmp_path):
    made = Lab(tmp_path)
    yield made
    made.close()


hosts = pytest.fixture(bridged_hosts, name="hosts")


class Probe:
    """A node of the test's own."""

    def __init__(self):
        import rclpy
        from rclpy.executors import SingleThreadedExecutor

        self.context = rclpy.Context()
        self.context.init()
        self.node = rclpy.create_node("probe", context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)

    def collect(self, kind, topic, qos=100):
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            self.executor.spin_once(timeout_sec=0.02)


@pytest.fixture
def probe(domain):
    made = Probe()
    yield made
    made.executor.shutdown()
    made.node.destroy_node()
    made.context.shutdown()
