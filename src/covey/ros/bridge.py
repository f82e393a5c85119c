"""Runs Gazebo and carries its topics, on a machine that has no `ros_gz_bridge`."""

import array
import importlib
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from covey.deploy.nodes import confinement
from covey.gazebo.links import TO_ROS, Link, links
from covey.gazebo.robot import Flavour
from covey.gazebo.server import Server
from covey.gazebo.world import write_world
from covey.ros.process import CoveyNode, serve
from covey.scenario.fleet import load_scenario


def _copy(source: Any, target: Any, *names: str) -> None:
    for name in names:
        setattr(target, name, getattr(source, name))


def _stamp(source: Any, target: Any) -> None:
    target.sec, target.nanosec = source.sec, source.nsec


def _odometry(source: Any, target: Any) -> None:
    _stamp(source.header.stamp, target.header.stamp)
    _copy(source.pose.position, target.pose.pose.position, *"xyz")
    _copy(source.pose.orientation, target.pose.pose.orientation, *"xyzw")
    _twist(source.twist, target.twist.twist)


def _twist(source: Any, target: Any) -> None:
    target.linear.x, target.angular.z = source.linear.x, source.angular.z


def _scan(source: Any, target: Any) -> None:
    _stamp(source.header.stamp, target.header.stamp)
    _copy(source, target, "angle_min", "angle_max", "range_min", "range_max")
    target.angle_increment, target.ranges = source.angle_step, array.array("f", source.ranges)


# By Gazebo's type: its module, and how one side's message fills the other's.
_KINDS: dict[str, tuple[str, Callable[[Any, Any], None]]] = {
    "Clock": ("clock", lambda source, target: _stamp(source.sim, target.clock)),
    "Odometry": ("odometry", _odometry),
    "LaserScan": ("laserscan", _scan),
    "Twist": ("twist", _twist),
    "Boolean": ("boolean", lambda source, target: _copy(source, target, "data")),
    "Double": ("double", lambda source, target: _copy(source, target, "data")),
}


class Bridge(CoveyNode):
    """Owns the server, and ends with a message if it fails."""

    def __init__(self) -> None:
        super().__init__("bridge")
        scenario, seed = load_scenario(self.setting("scenario", "demo")), self.setting("seed", 0)
        flavour = Flavour(wheel_odometry=self.setting("wheel_odometry", False))
        path = Path(self.setting("out", "")) / "world.sdf"
        self._server = Server(
            write_world(scenario, seed, self.setting("speed", 1.0), flavour, path), seed
        )
        self._clock_step, self._clock_sent = 1 / scenario.file.control.rate, -1
        # Gazebo's bindings take one callback a topic.
        self._outlets: dict[str, list[Callable[[Any], None]]] = {}
        for link in links(scenario, seed, flavour.wheel_odometry):
            self._connect(link)

    def _connect(self, link: Link) -> None:
        package, _, ros_name = link.ros_type_name.split("/")
        gz_name = link.gz_type_name.rpartition(".")[2]
        module, fill = _KINDS[gz_name]
        ros_kind = getattr(importlib.import_module(f"{package}.msg"), ros_name)
        gz_kind = getattr(importlib.import_module(f"gz.msgs.{module}_pb2"), gz_name)

        def carry(kind: Any, publisher: Any, source: Any) -> None:
            target = kind()
            fill(source, target)
            publisher.publish(target)

        node, topic = self._server.node, link.gz_topic_name
        if link.direction != TO_ROS:
            outlet = partial(carry, gz_kind, node.advertise(topic, gz_kind))
            self.create_subscription(ros_kind, link.ros_topic_name, outlet, 1)
            return
        outlet = partial(carry, ros_kind, self.create_publisher(ros_kind, link.ros_topic_name, 10))
        if topic not in self._outlets:
            self._outlets[topic] = []
            node.subscribe(gz_kind, topic, partial(self._forward, topic))
        self._outlets[topic].append(outlet)

    def _forward(self, topic: str, message: Any) -> None:
        if topic == "/clock":
            # Every physics step would wake every node; once a control period is enough.
            step = int((message.sim.sec + message.sim.nsec * 1e-9) / self._clock_step + 1e-6)
            if step == self._clock_sent:
                return
            self._clock_sent = step
        for outlet in self._outlets[topic]:
            outlet(message)

    def work(self) -> None:
        """Carry commands, and watch the server."""
        super().work()
        self._server.check()

    def close(self) -> None:
        """End the server."""
        self._server.close()


def main() -> None:
    """Run the node, out of reach of any real robot."""
    os.environ.update(confinement())
    serve(Bridge)


if __name__ == "__main__":
    main()
