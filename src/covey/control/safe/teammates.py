"""Where teammates' bodies may be. The lidar sees only their turrets, and the radio can be wrong."""

import math

from covey.control.correction import gate, sighted
from covey.control.crew import has
from covey.control.formation import LINK_TIMEOUT
from covey.control.leaderless.tracks import FORGOTTEN, reach_of
from covey.control.params import IEC, MAX_ROBOTS
from covey.control.plane import norm, rotate
from covey.control.safe.sight import as_turret, mark_transient
from covey.control.shapes import slot_offset
from covey.control.signals import NEVER
from covey.jit import Array, Record, Records, compiled, layout

MAX_SIGHTINGS = 48
# How wrong a reported pose may be, and how long a message may have been on its way.
REPORT_ERROR = 0.2
_TRANSIT = 0.3
_SIGHTING_LIFE = 1.0
# With a teammate unaccounted for, anything of a turret's size this near is taken for one.
_SUSPICION = 1.6

SIGHTING = layout(x=float, y=float, time=float, expected=bool)
TEAMMATES = layout(
    count=int,
    sightings=(SIGHTING, MAX_SIGHTINGS),
    awaited=int,
    places=(float, (MAX_ROBOTS, 3)),  # x, y and a radius
)


@compiled
def body_radius(robot: Record) -> float:
    """Return the radius of the disc about the turret that holds a whole robot."""
    length = max(robot.lidar_offset - robot.back, robot.front - robot.lidar_offset)
    wheel = norm(abs(robot.lidar_offset) + robot.wheel_radius, robot.wheel_side)
    return max(norm(length, robot.side), wheel)


@compiled
def reported_turret(robot: Record, message: Record, age: float) -> tuple[float, float, float]:
    """Return where a teammate says that its turret is, and how far from there it may be."""
    dx, dy = rotate(robot.lidar_offset, 0.0, message.yaw)
    doubt = REPORT_ERROR + robot.max_speed * (age + _TRANSIT)
    return message.x + dx, message.y + dy, doubt


@compiled
def _expect(settings: Record, state: Record, heard: Records, ages: Array) -> bool:
    """List where turrets should show: as reported, or else by track, start or slot.

    Return whether any teammate is unheard.
    """
    robot, anchor, teammates = settings.robot, state.anchor, state.safe.teammates
    teammates.awaited, unheard = 0, False
    cos, sin = math.cos(anchor.heading), math.sin(anchor.heading)
    for j in range(len(heard)):
        if ages[j] < LINK_TIMEOUT:
            x, y, doubt = reported_turret(robot, heard[j], ages[j])
        elif settings.law != IEC:
            track = state.tracks.each[j]
            x, y, doubt, unheard = (
                track.x,
                track.y,
                reach_of(robot, track),
                unheard or j != state.index,
            )
            if j == state.index or track.unknown > FORGOTTEN:
                continue
        elif state.crew.silence == NEVER and j != state.index:
            x, y, doubt, unheard = settings.starts[j, 0], settings.starts[j, 1], 0.3, True
        else:
            unheard |= j != state.index
            if j == state.index or state.crew.silence >= LINK_TIMEOUT or has(anchor.absent, j):
                continue
            dx, dy = slot_offset(settings, anchor, state.crew.places[j], 0.0)
            x, y, doubt = anchor.x + cos * dx - sin * dy, anchor.y + sin * dx + cos * dy, 0.3
            x, y = x + anchor.vx * anchor.age, y + anchor.vy * anchor.age
        if max(abs(x - state.x), abs(y - state.y)) < settings.range_max + 1:
            place = teammates.places[teammates.awaited]
            place[0], place[1], place[2] = x, y, doubt + robot.turret_radius
            teammates.awaited += 1
    return unheard


@compiled
def _is_expected(teammates: Record, x: float, y: float) -> bool:
    for n in range(teammates.awaited):
        place = teammates.places[n]
        if (x - place[0]) ** 2 + (y - place[1]) ** 2 < place[2] ** 2:
            return True
    return False


@compiled
def correct_pose(settings: Record, state: Record, heard: Records, ages: Array) -> None:
    """Compare the turrets of teammates in earlier slots with their reports, where only one fits."""
    robot, scan, sight = settings.robot, state.scan, state.safe.sight
    for j in range(len(heard)):
        other = heard[j]
        if not (ages[j] < _TRANSIT and other.place < state.place and other.ready):
            continue
        since = ages[j] - (state.time - scan.time)
        x, y, _ = reported_turret(robot, other, ages[j])
        x, y = x + other.vx * since, y + other.vy * since
        reach, fits, seen_x, seen_y = gate(state.correction, norm(x - scan.x, y - scan.y)), 0, x, y
        for n in range(sight.count):
            px, py, distance = as_turret(robot, scan, sight.clusters[n])
            if distance < math.inf and norm(px - x, py - y) < reach:
                fits, seen_x, seen_y = fits + 1, px, py
        if fits == 1:
            sighted(state.correction, seen_x - state.x, seen_y - state.y, x - seen_x, y - seen_y)


@compiled
def sight_teammates(settings: Record, state: Record, heard: Records, ages: Array) -> None:
    """Update the sightings from the newest scan."""
    robot, scan = settings.robot, state.scan
    teammates, sight = state.safe.teammates, state.safe.sight
    unaccounted, diameter = _expect(settings, state, heard, ages), 2 * robot.turret_radius
    _forget(teammates, scan.time - _SIGHTING_LIFE, 0.0, 0.0, -1.0, 0.0)
    for n in range(sight.count):
        x, y, distance = as_turret(robot, scan, sight.clusters[n])
        expected = distance < math.inf and _is_expected(teammates, x, y)
        if not (expected or (unaccounted and distance < _SUSPICION)):
            continue
        if expected:
            mark_transient(sight, x, y, 2 * robot.turret_radius)
        if distance < _SUSPICION:
            _forget(teammates, scan.time, x, y, diameter, robot.max_speed)
            if teammates.count < MAX_SIGHTINGS:
                sighting = teammates.sightings[teammates.count]
                sighting.x, sighting.y, sighting.time = x, y, scan.time
                sighting.expected = expected
                teammates.count += 1


@compiled
def _forget(teammates: Record, time: float, x: float, y: float, reach: float, speed: float) -> None:
    """Drop sightings from before `time`: all if `reach` is negative, else those now at (x, y)."""
    kept = 0
    for n in range(teammates.count):
        old = teammates.sightings[n]
        same = reach < 0 or norm(old.x - x, old.y - y) < reach + speed * (time - old.time)
        if not (old.time < time and same):
            teammates.sightings[kept] = old
            kept += 1
    teammates.count = kept


@compiled
def is_sighted(teammates: Record, x: float, y: float, doubt: float) -> bool:
    """Return whether the lidar has lately found a turret where a teammate may be."""
    for n in range(teammates.count):
        sighting = teammates.sightings[n]
        if norm(sighting.x - x, sighting.y - y) < doubt + 0.05:
            return True
    return False
