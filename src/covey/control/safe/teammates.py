"""Where teammates' bodies may be. The lidar sees only their turrets, and the radio can be wrong."""

import math

from covey.control.formation import LINK_TIMEOUT
from covey.control.plane import norm, rotate
from covey.control.safe.sight import mark_transient
from covey.control.shapes import slot_offset
from covey.jit import Array, Record, Records, compiled, layout

MAX_SIGHTINGS = 48
# How wrong a reported pose may be, and how long a message may have been on its way.
REPORT_ERROR = 0.2
_TRANSIT = 0.3
_SIGHTING_LIFE = 1.0
# With a teammate unaccounted for, anything of a turret's size this near is taken for one.
_SUSPICION = 1.6

SIGHTING = layout(x=float, y=float, time=float, expected=bool)
TEAMMATES = layout(count=int, sightings=(SIGHTING, MAX_SIGHTINGS))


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
def _is_expected(
    settings: Record, state: Record, heard: Records, ages: Array, x: float, y: float
) -> bool:
    """Return whether a teammate says that it is about (x, y), or is unheard and belongs there."""
    robot, anchor = settings.robot, state.anchor
    for j in range(len(heard)):
        if ages[j] < LINK_TIMEOUT:
            there_x, there_y, doubt = reported_turret(robot, heard[j], ages[j])
        elif j != state.index and anchor.age < LINK_TIMEOUT:
            dx, dy = slot_offset(settings, anchor, j, anchor.heading)
            there_x, there_y, doubt = anchor.x + dx, anchor.y + dy, 0.3
        else:
            continue
        if norm(x - there_x, y - there_y) < doubt + robot.turret_radius:
            return True
    return False


@compiled
def sight_teammates(settings: Record, state: Record, heard: Records, ages: Array) -> None:
    """Update the sightings from the newest scan."""
    robot, scan = settings.robot, state.scan
    teammates, sight = state.safe.teammates, state.safe.sight
    unaccounted = False
    for j in range(len(heard)):
        unaccounted |= j != state.index and not ages[j] < LINK_TIMEOUT
    _forget(teammates, scan.time - _SIGHTING_LIFE, 0.0, 0.0, -1.0, 0.0)
    for n in range(sight.count):
        cluster = sight.clusters[n]
        distance = cluster.mean + robot.turret_radius * math.pi / 4
        diameter = 2 * robot.turret_radius
        if cluster.span * distance > 1.15 * diameter or cluster.width > diameter + 0.06:
            continue
        x, y = scan.x + distance * cluster.x, scan.y + distance * cluster.y
        expected = _is_expected(settings, state, heard, ages, x, y)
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
