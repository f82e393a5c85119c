"""Judges a mission from the robots' true poses, and keeps its recording."""

import math
from typing import Any

import numpy as np

from covey.control.crew import has
from covey.control.explore.tiles import SIDE
from covey.control.params import IEC
from covey.control.plane import norm
from covey.control.safe.memory import CELL
from covey.control.shapes import slot_offset
from covey.control.signals import Mode, Reason
from covey.jit import Array, Record, Records, compiled, records
from covey.report.atlas import Atlas
from covey.report.recording import SAMPLE, SLOT_TOLERANCE, Recording
from covey.scenario.fleet import Scenario
from covey.scenario.scenery import Body
from covey.sim.floor import reachable_floor

# Arrival is called this far inside its limits, so that it holds in the rounded trajectory too.
_ROUNDING = 5e-4
_STANDING = 1e-3
# With no slots to be in, a formation is held if every distance is this near its own.
_HELD = 0.1
# Floor counts as reachable through gaps that leave this much on either side of a robot.
_BERTH = 0.08
# As a robot's `nearest`: a thing that is not among the bodies.
UNSEEN = 2**40
_RUNNING, _ARRIVED, _CONTACT, _BLOCKED = range(4)
_BLOCKAGES = {
    Reason.NO_ROUTE: "found no route to its goal",
    Reason.NO_ROOM: "has no room at its slot",
    Reason.STUCK: "is stuck",
}


class Referee:
    """Watches one mission. `outcome` is empty until the mission has ended."""

    def __init__(self, scenario: Scenario, bodies: list[Body]) -> None:
        self.outcome = self._reason = ""
        self._scenario, self._bodies = scenario, bodies
        self._mission = scenario.file.mission
        self._settings, self._leader = scenario.settings(), np.zeros(1, int)
        self._atlas = Atlas(scenario.chart_corner) if self._mission.explore else None
        self._dt = 1 / scenario.file.control.rate
        self._samples = records((1024, len(scenario.names)), SAMPLE)
        self._steps = 0
        self._visited = np.zeros(1, int)
        self._contacts: list[dict[str, Any]] = []

    def watch(self, bases: Records, traces: Records, down: Array, gone: Array) -> None:
        """Take the next step's `BASE` and `TRACE` of each robot.

        Those that are `down` are lost, and the mission may end without those that are `gone`.
        """
        if self._steps == len(self._samples):
            self._samples = np.concatenate([self._samples, self._samples])
        sample = self._samples[self._steps]
        verdict = _judge(
            self._settings, bases, traces, down, gone, self._visited, self._leader, sample
        )
        if self._atlas:
            self._atlas.add(traces["message"]["tile"][~down], self._steps * self._dt)
        self._steps += 1
        if verdict == _CONTACT:
            self._call_contact(bases)
        elif verdict == _ARRIVED:
            self.end("explored" if self._atlas else "arrived")
        elif verdict == _BLOCKED:
            k = int(np.argmax((sample["mode"] == Mode.BLOCKED) & ~gone))
            why = _BLOCKAGES[Reason(sample["reason"][k])]
            self.end("blocked", f"{self._scenario.names[k]} {why}")
        elif self._steps * self._dt > self._mission.timeout + 1e-9:
            self.end("timeout", self._shortfall(sample))

    def end(self, outcome: str, reason: str = "") -> None:
        """End the mission."""
        self.outcome, self._reason = outcome, reason

    def _call_contact(self, bases: Records) -> None:
        names = self._scenario.names
        for k in np.flatnonzero(bases["clearance"] <= 0):
            base, nearest = bases[k], bases[k]["nearest"]
            if nearest < 0 and -1 - nearest < k and bases["nearest"][-1 - nearest] == -1 - k:
                continue
            standing = max(abs(base["v"]), abs(base["w"])) < _STANDING
            body = self._bodies[nearest] if 0 <= nearest < UNSEEN else None
            run_into = body is not None and body.speed > 0 and standing
            other = body.name if body else "something that the lidar cannot see"
            other = names[-1 - nearest] if nearest < 0 else other
            self._contacts.append({"robot": names[k], "with": other, "at_fault": not run_into})
        self.end("contact", ", ".join("{robot} touched {with}".format(**c) for c in self._contacts))

    def _shortfall(self, sample: Records) -> str:
        if self._atlas:
            return "still exploring, or regrouping"
        if self._mission.velocity:
            return f"the formation is {sample['error'].max():.2f} m off"
        names, leg, k = self._scenario.names, int(self._visited[0]), int(self._leader[0])
        distance = math.dist(self._mission.waypoints[leg], (sample["x"][k], sample["y"][k]))
        if distance > self._mission.tolerance:
            return f"{names[k]} is {distance:.2f} m from waypoint {leg + 1}"
        worst = int(sample["error"].argmax())
        return f"{names[worst]} is {sample['error'][worst]:.2f} m from its slot"

    def recording(self, states: Records, about: dict[str, Any]) -> Recording:
        """Return the mission so far. `states` are its `BODY` records; `about` joins the result."""
        samples = self._samples[: self._steps]
        errors = samples["error"][(samples["place"] > 0) & (samples["mode"] != Mode.LOST)]
        result = {
            "outcome": self.outcome,
            "reason": self._reason,
            "time": round((self._steps - 1) * self._dt, 6),
            "contacts": len(self._contacts),
            "at_fault": sum(contact["at_fault"] for contact in self._contacts),
            "min_clearance": round(float(samples["clearance"].min()), 5),
            "formation_rms": round(math.sqrt((errors**2).mean()), 5) if errors.size else 0.0,
            "scenario": self._scenario.path.stem,
            "leader": self._scenario.names[self._leader[0]],
            "lost": np.array(self._scenario.names)[samples["mode"][-1] == Mode.LOST].tolist(),
        }
        appeared = np.where(states["present"], states["appeared_at"], np.inf)
        appeared = np.resize(appeared, len(self._bodies))
        times = np.arange(self._steps) * self._dt
        run = Recording(result | about, self._scenario, self._bodies, appeared, times, samples)
        return run.with_map(self._atlas, self._floor()) if self._atlas else run

    def _floor(self) -> Array:
        """Return the chart's cells that a robot's body could cover, within the mission's bounds."""
        scenario, room = self._scenario, self._scenario.robot["wheel_side"] + _BERTH
        floor = reachable_floor(self._bodies, scenario.starts[0, :2], room, scenario.bounds)
        cells = np.zeros((SIDE, SIDE), bool)
        points = floor.widened(room).with_room(self._bodies, 0.01).points()
        cells[tuple(((points - scenario.chart_corner) // CELL).astype(int).T)] = True
        return cells


@compiled
def _find_leader(traces: Records, gone: Array, leader: Array) -> bool:
    """Update `leader`, and return whether the fleet has settled on it."""
    best = -1.0
    for k in range(len(traces)):
        anchor = traces[k].message.anchor
        if anchor.leader == k and anchor.term > best and not gone[k]:
            best, leader[0] = anchor.term, k
    settled, absent = best >= 0, traces[leader[0]].message.anchor.absent
    for k in range(len(traces)):
        if not gone[k]:
            settled &= traces[k].message.anchor.leader == leader[0]
            settled &= k >= leader[0] or has(absent, k)
    return settled


@compiled
def _has_regrouped(sample: Record, trace: Record, leader: Record, reach: float) -> bool:
    """Return whether a follower rests near the leader, in its slot by odometry or displaced."""
    displaced = sample.reason == Reason.SLOT_MOVED or sample.reason == Reason.IN_FILE
    displaced |= trace.error < SLOT_TOLERANCE
    resting = sample.mode == Mode.BLOCKED or (displaced and abs(sample.v) < 0.02)
    return bool(resting and norm(sample.x - leader.x, sample.y - leader.y) < reach + 2)


@compiled
def _distance_error(settings: Record, bases: Records, gone: Array, i: int) -> float:
    """Return the worst error of a robot's distances to its neighbours."""
    worst, offsets = 0.0, settings.offsets
    for j in range(len(bases)):
        if settings.linked[i, j] and not (gone[i] or gone[j]):
            wanted = norm(offsets[j, 0] - offsets[i, 0], offsets[j, 1] - offsets[i, 1])
            worst = max(worst, abs(norm(bases[j].x - bases[i].x, bases[j].y - bases[i].y) - wanted))
    return worst


@compiled
def _judge(
    all_settings: Records,
    bases: Records,
    traces: Records,
    down: Array,
    gone: Array,
    visited: Array,
    leading: Array,
    samples: Records,
) -> int:
    settings, leg, last = all_settings[0], visited[0], all_settings[0].legs - 1
    arrived, touching, blocked = _find_leader(traces, gone, leading), False, False
    leader, anchor = bases[leading[0]], traces[leading[0]].message.anchor
    x, y = settings.waypoints[leg]
    there = False
    for k in range(len(bases)):
        near = norm(x - bases[k].x, y - bases[k].y) < settings.tolerance - _ROUNDING
        there |= near and (k == leading[0] or (leg < last and traces[k].message.anchor.leader == k))
    visited[0] += there and leg < last
    if settings.explores or settings.keyframes:
        arrived &= anchor.finished > 0
    else:
        arrived &= there and leg == last
    for k in range(len(bases)):
        base, trace, sample = bases[k], traces[k], samples[k]
        sample.x, sample.y, sample.yaw = base.x, base.y, base.yaw
        sample.v, sample.w, sample.clearance = base.v, base.w, base.clearance
        sample.mode, sample.reason = (
            (Mode.LOST.value, 0) if down[k] else (int(trace.mode), int(trace.reason))
        )
        sample.place = place = min(max(int(trace.message.place), 0), len(bases) - 1)
        dx, dy = slot_offset(settings, anchor, place, anchor.heading)
        sample.slot_x, sample.slot_y = (
            (base.x, base.y) if gone[k] else (leader.x + dx, leader.y + dy)
        )
        sample.error = norm(sample.slot_x - base.x, sample.slot_y - base.y)
        sample.disturbance_x, sample.disturbance_y = trace.disturbance[0], trace.disturbance[1]
        if settings.law != IEC:
            sample.slot_x, sample.slot_y = base.x, base.y
            sample.error = _distance_error(settings, bases, gone, k)
        touching |= base.clearance <= 0
        if not gone[k]:
            dx, dy = slot_offset(settings, anchor, place, settings.headings[last])
            there = (
                norm(leader.x + dx - base.x, leader.y + dy - base.y) < SLOT_TOLERANCE - _ROUNDING
            )
            if settings.law != IEC and settings.keyframes:
                there = sample.error < _HELD
            arrived &= there or (
                settings.explores and _has_regrouped(sample, trace, leader, norm(dx, dy))
            )
            blocked |= sample.mode == Mode.BLOCKED and not settings.explores
    return _CONTACT if touching else _ARRIVED if arrived else _BLOCKED if blocked else _RUNNING
