"""The link between trainers: each publishes `/NAME/weights`, and hears its neighbours'."""

import math
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from std_msgs.msg import UInt8MultiArray

from covey.learn.consensus import Packet
from covey.learn.packets import Codec
from covey.ros.inbox import Inbox
from covey.ros.messages import blob
from covey.ros.topics import NEWEST


class TopicLink:
    """Sends at most one packet each `period` seconds. `neighbours` has names by index."""

    def __init__(
        self, node: Any, name: str, neighbours: dict[int, str], codec: Codec, period: float
    ) -> None:
        self._node, self._names, self._codec, self._period = node, neighbours, codec, period
        self._inbox, self._sent = Inbox(node), -math.inf
        self._newest: dict[int, Packet] = {}
        self.dropped: dict[str, str] = {}  # why, for each sender whose last packet was
        self._publisher = node.create_publisher(UInt8MultiArray, f"/{name}/weights", NEWEST)
        for index, other in neighbours.items():
            hear = partial(self._on_packet, index)
            self._inbox.subscribe(UInt8MultiArray, f"/{other}/weights", hear, NEWEST)

    def _on_packet(self, sender: int, message: Any) -> None:
        name = self._names[sender]
        try:
            self._newest[sender] = self._codec.decode(sender, message.data.tobytes())
            self.dropped.pop(name, None)
        except ValueError as error:
            if self.dropped.get(name) != str(error):
                self._node.get_logger().warning(f"dropped a packet from {name}: {error}")
            self.dropped[name] = str(error)

    def send(self, packets: Sequence[Packet]) -> None:
        """Offer packets to their senders' neighbours."""
        if time.monotonic() >= self._sent + self._period:
            self._sent = time.monotonic()
            self._publisher.publish(blob(self._codec.encode(packets[-1])))

    def poll(self) -> list[Packet]:
        """Return the newest packet of each sender that has sent one since the last call."""
        self._inbox.deliver()
        packets, self._newest = list(self._newest.values()), {}
        return packets
