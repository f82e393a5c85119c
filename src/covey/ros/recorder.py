"""Records a controller's own topics on its own disk, so that no message is lost on the way."""

import queue
import threading
from pathlib import Path
from typing import Any

from rclpy.serialization import serialize_message

from covey.output import new_folder

_TOPICS = {
    "description": "std_msgs/msg/String",
    "odom": "nav_msgs/msg/Odometry",
    "scan": "sensor_msgs/msg/LaserScan",
    "inputs": "std_msgs/msg/Float64MultiArray",
    "cmd_request": "geometry_msgs/msg/Twist",
    "trace": "std_msgs/msg/Float64MultiArray",
}
_BACKLOG = 20_000


class Recorder:
    """Writes from its own thread, so a slow card delays no command. A full one ends the bag."""

    def __init__(self, folder: Path, name: str, logger: Any) -> None:
        from covey.report.bag import BagWriter

        topics = {f"/{name}/{topic}": kind for topic, kind in _TOPICS.items()}
        self._bag = BagWriter(new_folder(folder, name), topics)
        self._name, self._logger, self._failed = name, logger, False
        self._queue: queue.SimpleQueue[tuple[str, bytes, int] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._drain, daemon=True)
        self._thread.start()

    def add(self, topic: str, message: Any) -> None:
        """Record a message on one of the robot's topics."""
        if not self._failed and self._queue.qsize() > _BACKLOG:
            self._fail("the disk is too slow")
        if not self._failed:
            self._queue.put((f"/{self._name}/{topic}", serialize_message(message), self._bag.now()))

    def _fail(self, cause: object) -> None:
        self._failed = True
        self._logger.error(f"recording ended: {cause}")

    def _drain(self) -> None:
        try:
            while entry := self._queue.get():
                self._bag.write(*entry)
            self._bag.close()
        except OSError as error:
            self._fail(error)

    def close(self) -> None:
        """Finish the bag."""
        self._queue.put(None)
        self._thread.join()
