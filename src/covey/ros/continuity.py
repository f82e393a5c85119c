"""Keeps a controller's logbook, and takes up from it after a restart."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from covey.control.correction import corrected
from covey.onboard.frame import OdometryFrame, compose, invert
from covey.onboard.interlock import Interlock
from covey.onboard.logbook import Entry, read_entry, view_of, write_entry
from covey.onboard.pilot import Pilot
from covey.ros.process import CoveyNode


class Continuity:
    """With no `path` nothing is kept, as in a simulation."""

    def __init__(
        self,
        node: CoveyNode,
        path: Path | None,
        pilot: Pilot,
        frame: OdometryFrame,
        interlock: Interlock,
    ) -> None:
        self._node, self._path, self._pilot = node, path, pilot
        self._frame, self._interlock = frame, interlock
        self._previous = read_entry(path) if path else None
        self._base, self._released = "", False
        self._start_view: tuple[float, ...] = ()
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def _identify_base(self) -> bool:
        """Name this run of the base's driver by its publisher of odometry."""
        found = self._node.get_publishers_info_by_topic(f"{self._node.get_namespace()}/odom")
        if len(found) == 1:
            self._base = bytes(found[0].endpoint_gid).hex()
        return bool(self._base)

    @property
    def can_tell(self) -> bool:
        """Whether enough is known to tell a restart from a new mission."""
        return self._previous is None or self._identify_base()

    def take_up(self) -> Entry | None:
        """Return the last entry, having restored it, if the robot is still in that mission."""
        entry, frame, pilot = self._previous, self._frame, self._pilot
        self._identify_base()
        view, fingerprint = view_of(pilot.sensed.ranges[0]), self._interlock.fingerprint
        self._start_view = tuple(view.tolist())
        if not (
            entry
            and frame.reading
            and entry.continues(fingerprint, self._base, frame.reading, view)
        ):
            return None
        if not frame.fixes:
            frame.pose = compose(entry.pose, compose(invert(entry.reading), frame.reading))
        pilot.sensed.own["scan_pose"] = frame.pose
        pilot.sensed.own[["shape", "spacing"]][0] = entry.shape, entry.spacing
        if entry.driven is not None:
            pilot.state["driven"] = entry.driven
        elif not entry.exploring:
            pilot.set_course(np.array(entry.waypoints))
        self._released, self._start_view = entry.released, entry.start_view
        if entry.stop and not self._interlock.started:
            self._interlock.order_stop(entry.stop)
        return entry

    def save(self, wait: bool = False) -> None:
        """Write the present situation, from another thread so that a slow card delays nothing."""
        frame, pilot, lock = self._frame, self._pilot, self._interlock
        self._released |= lock.started
        if not (self._path and frame.reading and self._identify_base()):
            return
        if self._writing and not (wait or self._writing.done()):
            return
        if self._writing and (error := self._writing.exception()):
            self._node.get_logger().error(f"a restart will lose the frame: {error}", once=True)
        own, timed = pilot.sensed.own[0], pilot.params.settings["keyframes"][0]
        entry = Entry(
            fingerprint=lock.fingerprint,
            base=self._base,
            reading=frame.reading,
            pose=corrected(pilot.state["correction"][0], np.array(frame.pose)),
            view=tuple(view_of(pilot.sensed.ranges[0]).tolist()),
            start_view=self._start_view,
            released=self._released,
            stop=lock.stop,
            waypoints=pilot.waypoints.tolist(),
            manual=bool(pilot.state["manual"][0]),
            exploring=bool(pilot.params.settings["explores"][0]),
            driven=float(pilot.state["anchor"]["driven"][0]) if timed else None,
            shape=int(own["shape"]),
            spacing=float(own["spacing"]),
        )
        self._writing = self._writer.submit(write_entry, self._path, entry)
        if wait:
            self._writing.exception()
