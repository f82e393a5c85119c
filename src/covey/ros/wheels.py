"""Publishing `cmd_vel` in the type that the base wants. It never hears the other."""

from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration

from covey.errors import InputError

KINDS = {"twist": "geometry_msgs/msg/Twist", "stamped": "geometry_msgs/msg/TwistStamped"}


def wanted_kind(node: Any, topic: str) -> str:
    """Return the key in `KINDS` that the base subscribes with, or nothing if none listens.

    A subscriber in the robot's own namespace outranks others, such as a recorder.
    """
    namespace = topic.rpartition("/")[0]
    ranked = sorted(
        (info.node_name == "turtlebot3_node", info.node_namespace == namespace, kind)
        for info in node.get_subscriptions_info_by_topic(topic)
        for kind, name in KINDS.items()
        if info.topic_type == name
    )
    return ranked[-1][2] if ranked else ""


class Wheels:
    """A reliable publisher on the node's `cmd_vel`. `choice` is auto, twist or stamped."""

    def __init__(self, node: Any, choice: str) -> None:
        if choice not in ("auto", *KINDS):
            raise InputError(f"cmd_vel: should be auto, twist or stamped, not {choice!r}")
        self._node, self._choice = node, choice
        self._topic = f"{node.get_namespace().rstrip('/')}/cmd_vel"
        self._publisher: Any = None
        self.kind = ""
        self.adapt()

    @property
    def heard(self) -> bool:
        """Whether something subscribes with a matching type and quality of service."""
        return self._publisher is not None and self._publisher.get_subscription_count() > 0

    def adapt(self) -> None:
        """Follow the graph to the base's type."""
        kind = wanted_kind(self._node, self._topic) if self._choice == "auto" else self._choice
        if kind and kind != self.kind:
            self.release()
            message = TwistStamped if kind == "stamped" else Twist
            self._publisher, self.kind = self._node.create_publisher(message, self._topic, 1), kind

    def send(self, twist: Any) -> None:
        """Command the base."""
        if self.kind == "stamped":
            twist = TwistStamped(twist=twist)
            twist.header.stamp = self._node.get_clock().now().to_msg()
        if self._publisher:
            self._publisher.publish(twist)

    def halt(self) -> None:
        """Command zero, and wait until the base has it."""
        self.send(Twist())
        if self._publisher:
            self._publisher.wait_for_all_acked(Duration(seconds=1))

    def release(self) -> None:
        """Stop being a publisher."""
        if self._publisher:
            self._node.destroy_publisher(self._publisher)
        self._publisher, self.kind = None, ""
