"""Subscriptions that are read when wanted, rather than through an executor.

Waking rclpy's executor costs several times a whole tick, and a controller gets over a hundred
messages a second. So its timer takes them all at once.
"""

from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup


class _Unserved(ReentrantCallbackGroup):  # type: ignore[misc]
    """Executors leave alone whatever this group holds."""

    def can_execute(self, entity: Any) -> bool:
        return False


class Inbox:
    """Calls each subscription's callback, for all that has arrived, at `deliver`."""

    def __init__(self, node: Any) -> None:
        self._node, self._group = node, _Unserved()
        self._subscriptions: list[Any] = []

    def subscribe(self, kind: Any, topic: str, callback: Callable[[Any], None], qos: Any) -> None:
        """Listen to `topic`."""
        self._subscriptions.append(
            self._node.create_subscription(kind, topic, callback, qos, callback_group=self._group)
        )

    def deliver(self) -> None:
        """Hand over the waiting messages, one subscription after another."""
        for subscription in self._subscriptions:
            for _ in range(subscription.qos_profile.depth):
                with subscription.handle:
                    taken = subscription.handle.take_message(subscription.msg_type, False)
                if taken is None:
                    break
                subscription.callback(taken[0])
