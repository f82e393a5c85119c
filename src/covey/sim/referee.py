"""Judges a mission from the robots' true poses, and keeps its recording."""

import math
from typing import Any

import numpy as np

from covey.control.plane import norm, rotate
from covey.control.signals import Mode, Reason
from covey.jit import Array, Record, Records, compiled, records
from covey.report.recording import SAMPLE, SLOT_TOLERANCE, Recording
from covey.scenario.fleet import Scenario
from covey.scenario.scenery import Body

# Arrival is called this far inside its limits, so that it holds in the rounded trajectory too.
_ROUNDING = 5e-4
_STANDING = 1e-3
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
        self._route = np.column_stack([self._mission.waypoints, scenario.headings])
        self._dt = 1 / scenario.file.control.rate
        self._samples = records((1024, len(scenario.names)), SAMPLE)
        self._steps = 0
        self._visited = np.zeros(1, int)
        self._contacts: list[dict[str, Any]] = []

    def watch(self, bases: Records, traces: Records) -> None:
        """Take the next step's `BASE` and `TRACE` of each robot."""
        if self._steps == len(self._samples):
            self._samples = np.concatenate([self._samples, self._samples])
        tolerance, offsets = self._mission.tolerance, self._scenario.offsets
        sample = self._samples[self._steps]
        verdict = _judge(bases, traces, offsets, self._route, tolerance, self._visited, sample)
        self._steps += 1
        if verdict == _CONTACT:
            self._call_contact(bases)
        elif verdict == _ARRIVED:
            self.end("arrived")
        elif verdict == _BLOCKED:
            k = int(np.argmax(sample["mode"] == Mode.BLOCKED))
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
        names, leg = self._scenario.names, int(self._visited[0])
        distance = math.dist(self._route[leg, :2], (sample["x"][0], sample["y"][0]))
        if distance > self._mission.tolerance:
            return f"{names[0]} is {distance:.2f} m from waypoint {leg + 1}"
        worst = int(sample["error"].argmax())
        return f"{names[worst]} is {sample['error'][worst]:.2f} m from its slot"

    def recording(self, states: Records, about: dict[str, Any]) -> Recording:
        """Return the mission so far. `states` are its `BODY` records; `about` joins the result."""
        samples = self._samples[: self._steps]
        errors = samples["error"][:, 1:]
        result = {
            "outcome": self.outcome,
            "reason": self._reason,
            "time": round((self._steps - 1) * self._dt, 6),
            "contacts": len(self._contacts),
            "at_fault": sum(contact["at_fault"] for contact in self._contacts),
            "min_clearance": round(float(samples["clearance"].min()), 5),
            "formation_rms": round(math.sqrt((errors**2).mean()), 5) if errors.size else 0.0,
            "scenario": self._scenario.path.stem,
        }
        appeared = np.where(states["present"], states["appeared_at"], np.inf)[: len(self._bodies)]
        times = np.arange(self._steps) * self._dt
        return Recording(result | about, self._scenario, self._bodies, appeared, times, samples)


@compiled
def _in_place(sample: Record, leader: Record, offset: Array, heading: float) -> bool:
    dx, dy = rotate(offset[0], offset[1], heading)
    return norm(leader.x + dx - sample.x, leader.y + dy - sample.y) < SLOT_TOLERANCE - _ROUNDING


@compiled
def _judge(
    bases: Records,
    traces: Records,
    offsets: Array,
    route: Array,
    tolerance: float,
    visited: Array,
    samples: Records,
) -> int:
    leader, leg = bases[0], visited[0]
    there = norm(route[leg, 0] - leader.x, route[leg, 1] - leader.y) < tolerance - _ROUNDING
    arrived, touching, blocked = there and leg == len(route) - 1, False, False
    if there and not arrived:
        visited[0] += 1
    for k in range(len(bases)):
        base, trace, sample = bases[k], traces[k], samples[k]
        sample.x, sample.y, sample.yaw = base.x, base.y, base.yaw
        sample.v, sample.w, sample.clearance = base.v, base.w, base.clearance
        sample.mode, sample.reason = trace.mode, trace.reason
        dx, dy = rotate(offsets[k, 0], offsets[k, 1], traces[0].message.anchor.heading)
        sample.slot_x, sample.slot_y = leader.x + dx, leader.y + dy
        sample.error = norm(sample.slot_x - base.x, sample.slot_y - base.y)
        sample.disturbance_x, sample.disturbance_y = trace.disturbance[0], trace.disturbance[1]
        arrived &= _in_place(sample, leader, offsets[k], route[-1, 2])
        touching |= base.clearance <= 0
        blocked |= sample.mode == Mode.BLOCKED
    return _CONTACT if touching else _ARRIVED if arrived else _BLOCKED if blocked else _RUNNING
