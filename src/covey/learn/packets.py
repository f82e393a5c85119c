"""Weights as bytes for the network, at 16 bits each."""

import struct
import zlib

import numpy as np

from covey.control.policy import Policy
from covey.jit import Array
from covey.learn.consensus import Packet

_MARK, _VERSION = b"covw", 1
_HEAD = struct.Struct("<4sIIq")


class Codec:
    """For one run. Averaging makes sense only between networks that began as the same one."""

    def __init__(self, first_weights: Array, actor: Policy, steps: int) -> None:
        inputs = np.array([*actor.shift, *actor.scale, actor.max_speed, actor.max_turn], "<f4")
        self._run = zlib.crc32(first_weights.tobytes() + inputs.tobytes())
        self._steps, self.size = steps, _HEAD.size + 2 * first_weights.size

    def encode(self, packet: Packet) -> bytes:
        """Return a packet's bytes."""
        head = _HEAD.pack(_MARK, _VERSION, self._run, packet.step)
        return head + packet.weights.astype("<f2").tobytes()

    def decode(self, sender: int, data: bytes) -> Packet:
        """Undo `encode`, or raise a `ValueError` that says what is wrong."""
        if len(data) != self.size:
            raise ValueError(f"it has {len(data)} bytes, not {self.size}: the networks differ")
        mark, version, run, step = _HEAD.unpack_from(data)
        if (mark, version) != (_MARK, _VERSION):
            raise ValueError(f"it is not a packet of version {_VERSION}")
        if run != self._run or not 0 <= step <= self._steps:
            raise ValueError(
                "it is of another run: the seed, configuration or first policy differs"
            )
        weights = np.frombuffer(data, "<f2", offset=_HEAD.size).astype(np.float32)
        if not np.isfinite(weights).all():
            raise ValueError("it holds values that are not finite")
        return Packet(sender, step, weights)
