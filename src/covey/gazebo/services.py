"""Gazebo's services, called from a process of their own.

A request keeps Python's lock while it waits, and its reply arrives on the thread that needs that
lock for subscriptions. In one process with any subscription, it would wait until it timed out.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import Any

from covey.lifetime import die_with_parent


@cache
def transport_node(partition: str) -> Any:
    """Return this process's node in a partition."""
    from gz.transport import Node, NodeOptions

    options = NodeOptions()
    options.partition = partition
    return Node(options)


def _call(partition: str, service: str, request: Any) -> bool:
    from gz.msgs.boolean_pb2 import Boolean

    node = transport_node(partition)
    answered, reply = node.request(service, request, type(request), Boolean, 10_000)
    return bool(answered and reply.data)


class Services:
    """Calls services that answer true or false. The process starts at the first call."""

    def __init__(self, partition: str) -> None:
        self._partition = partition
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), die_with_parent)

    def call(self, service: str, request: Any) -> bool:
        """Return whether `service` answered true."""
        return self._pool.submit(_call, self._partition, service, request).result()

    def close(self) -> None:
        """End the process."""
        self._pool.shutdown()
