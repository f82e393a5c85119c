"""Whether a robot may move at all. A state machine with no sockets and no clock."""

from dataclasses import dataclass, field

from covey.control.formation import LINK_TIMEOUT
from covey.control.mission import ANCHOR_TIMEOUT
from covey.control.signals import Reason
from covey.jit import Array, Records

# The motors cut out at 11.0 V.
BATTERY_WARNING, BATTERY_STOP, BATTERY_RESUME = 11.3, 11.1, 11.5


@dataclass
class Interlock:
    """Holds a robot until it is started and the whole fleet is ready, and again on any fault.

    A stop is latched under the number of its order. Robots repeat that number in their messages,
    so a stop also reaches one that missed the order or has restarted since.
    """

    names: tuple[str, ...]
    neighbours: list[int]
    fingerprint: int
    started: bool = False
    stop: int = 0
    launched: bool = False  # whether every neighbour has been ready at once, or one has set off
    faults: dict[Reason, str] = field(default_factory=dict)
    voltage: float = 0.0
    _lifted: set[int] = field(default_factory=set)

    def order_start(self, heard: Records) -> None:
        """Release the robot, and lift the stops that it knows of."""
        self._lifted |= {self.stop, *map(int, heard["stop"])}
        self.started, self.stop = True, 0

    def order_stop(self, number: int) -> None:
        """Halt the robot until the next start."""
        self.started, self.stop = False, number

    def report(self, reason: Reason, fault: str) -> None:
        """Raise a fault, or clear it with an empty text."""
        if fault:
            self.faults[reason] = fault
        else:
            self.faults.pop(reason, None)

    def measure_battery(self, voltage: float) -> None:
        """Take a reading. It is smoothed, because the voltage dips whenever the motors start."""
        if not 0 < voltage < 100:
            return
        self.voltage += (voltage - self.voltage) * (0.2 if self.voltage else 1.0)
        limit = BATTERY_RESUME if Reason.LOW_BATTERY in self.faults else BATTERY_STOP
        self.report(Reason.LOW_BATTERY, f"{self.voltage:.1f} V" if self.voltage < limit else "")

    def check(self, heard: Records, ages: Array) -> tuple[Reason, str]:
        """Return why the robot must stand still, and the details, given its teammates' messages."""
        said = heard[["scenario", "stop", "ready", "launched"]].tolist()
        strangers, missing, under_way = [], [], False
        for k in self.neighbours:
            (scenario, stop, ready, launched), fresh = said[k], ages[k] < LINK_TIMEOUT
            if fresh and stop and int(stop) not in self._lifted and not self.stop:
                self.order_stop(int(stop))
            if fresh and scenario != self.fingerprint:
                strangers.append(self.names[k])
            under_way |= bool(fresh and launched)
            if not (fresh and ready):
                missing.append(self.names[k])
        self.report(Reason.OTHER_SCENARIO, ", ".join(strangers))
        if self.stop:
            return Reason.STOPPED, ""
        if self.faults:
            return min(self.faults.items())
        if not self.started:
            return Reason.NOT_STARTED, ""
        self.launched |= under_way or not missing
        # A robot that hears nobody may not hear a stop either.
        cut_off = bool(missing) and all(ages[k] > ANCHOR_TIMEOUT for k in self.neighbours)
        if cut_off or not self.launched:
            return Reason.NO_NEIGHBOUR, ", ".join(missing)
        return Reason.NONE, ""

    def sign(self, message: Records, sensing: bool) -> None:
        """Fill in the interlock's part of an outgoing message."""
        message["scenario"], message["stop"] = self.fingerprint, self.stop
        message["ready"], message["launched"] = sensing and not self.faults, self.launched
