"""Standard rosbag2 folders in MCAP, written so that a kill loses less than a second."""

import time
from collections.abc import Iterator
from functools import cache
from io import StringIO
from pathlib import Path
from typing import Any

from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from mcap.writer import CompressionType, Writer
from rosbags.typesys import Stores, get_typestore
from ruamel.yaml import YAML

from covey.errors import InputError
from covey.output import write_whole

_FLUSH_NANOSECONDS = 500_000_000


@cache
def _types() -> Any:
    return get_typestore(Stores.ROS2_JAZZY)


class BagWriter:
    """Takes messages that are already serialised. `topics` maps each name to its type."""

    def __init__(self, folder: Path, topics: dict[str, str]) -> None:
        self._path, self._topics = folder / f"{folder.name}_0.mcap", topics
        self._file = self._path.open("xb")
        self._writer = Writer(self._file, compression=CompressionType.ZSTD)
        self._writer.start(profile="ros2")
        self._channels, self._counts = {}, dict.fromkeys(topics, 0)
        for topic, kind in topics.items():
            text, _ = _types().generate_msgdef(kind, ros_version=2)
            schema = self._writer.register_schema(kind, "ros2msg", text.encode())
            self._channels[topic] = self._writer.register_channel(topic, "cdr", schema)
        # Wall time at the start, then a steady clock: a Pi's clock may be set at any moment.
        self._offset = time.time_ns() - time.monotonic_ns()
        self._first = self._last = self._flushed = self.now()
        self._write_metadata()

    def now(self) -> int:
        """Return the time to stamp a message with, in nanoseconds."""
        return self._offset + time.monotonic_ns()

    def write(self, topic: str, data: bytes, now: int) -> None:
        """Add a message."""
        self._last = now
        self._writer.add_message(self._channels[topic], now, data, now)
        self._counts[topic] += 1
        if now - self._flushed > _FLUSH_NANOSECONDS:
            self._flushed = now
            self._writer.flush()

    def close(self) -> None:
        """Write the index and the final counts."""
        with self._file:
            self._writer.finish()
        self._write_metadata()

    def _write_metadata(self) -> None:
        def extent() -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": self._first},
                "duration": {"nanoseconds": self._last - self._first},
                "message_count": sum(self._counts.values()),
            }

        common = {"serialization_format": "cdr", "offered_qos_profiles": ""}
        # Version 5 is Humble's, and later releases read it.
        information = extent() | {
            "version": 5,
            "storage_identifier": "mcap",
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._path.name],
            "files": [extent() | {"path": self._path.name}],
            "topics_with_message_count": [
                {
                    "topic_metadata": {"name": topic, "type": kind, **common},
                    "message_count": self._counts[topic],
                }
                for topic, kind in self._topics.items()
            ],
        }
        text = StringIO()
        YAML(typ="safe", pure=True).dump({"rosbag2_bagfile_information": information}, text)
        write_whole(self._path.with_name("metadata.yaml"), text.getvalue())


def bag_files(path: Path) -> list[Path]:
    """Return `path` if it is an MCAP file, or else all such files under it."""
    return [path] if path.suffix == ".mcap" else sorted(path.rglob("*.mcap"))


def read_bag(path: Path, *endings: str) -> Iterator[tuple[str, str, float, Any]]:
    """Yield robot, topic's last word, seconds and message, for `/ROBOT/<ending>` in an MCAP file.

    A file that was cut short yields all that it holds.
    """
    kinds: dict[int, str] = {}
    channels: dict[int, tuple[str, str, str]] = {}
    with path.open("rb") as file:
        try:
            for record in StreamReader(file, validate_crcs=False).records:
                if isinstance(record, Schema):
                    kinds[record.id] = record.name
                elif isinstance(record, Channel):
                    robot, _, ending = record.topic.strip("/").partition("/")
                    if ending in endings:
                        channels[record.id] = robot, ending, kinds[record.schema_id]
                elif isinstance(record, Message) and record.channel_id in channels:
                    robot, ending, kind = channels[record.channel_id]
                    message = _types().deserialize_cdr(record.data, kind)
                    yield robot, ending, record.log_time * 1e-9, message
        except Exception as error:  # the reader and its decompressors each fail in their own way
            if file.read(1) or not kinds:
                cause = str(error) or type(error).__name__
                raise InputError(f"{path}: damaged, or not MCAP: {cause}") from error
