"""A robot's part in a fleet with no leader: its own copy of the mission, and its law's command."""

import math

from covey.control.drive import within_limits
from covey.control.leaderless.distance import pull, to_steered_point, to_wheels, unfold
from covey.control.leaderless.picture import glimpse_at, keep_two, view_of
from covey.control.leaderless.tracks import FORGOTTEN, carry_tracks, update_tracks
from covey.control.mission import follow_velocity
from covey.control.params import LEARNED
from covey.control.plane import norm, rotate
from covey.control.shapes import slot_offset
from covey.jit import Array, Record, Records, compiled

# The laws fix a shape but not how it is turned, so robots drive the last of a leg on their own.
_PARKING = 0.7


@compiled
def steer_course(settings: Record, state: Record, heard: Records, ages: Array) -> None:
    """Set the commanded velocity and the target, and bring the tracks up to date."""
    anchor = state.anchor
    state.leading, state.roaming, state.by_law = False, True, True
    anchor.heading, anchor.stamp, anchor.age = settings.headings[state.leg], state.time, 0.0
    if settings.keyframes:
        follow_velocity(settings, state)
    else:
        dx, dy = slot_offset(settings, anchor, state.index, anchor.heading)
        waypoint, last = settings.waypoints[state.leg], state.leg == settings.legs - 1
        state.target[0], state.target[1] = waypoint[0] + dx, waypoint[1] + dy
        dx, dy = state.target[0] - state.x, state.target[1] - state.y
        state.heading, state.speed = math.atan2(dy, dx), settings.cruise
        state.pace, state.by_law = settings.cruise, norm(dx, dy) > _PARKING
        anchor.finished = last and norm(dx, dy) < settings.tolerance
        state.leg += not last and norm(dx, dy) < 0.9 * settings.tolerance
    state.slot[0], state.slot[1] = state.x, state.y
    carry_tracks(settings, state, heard, ages)


@compiled
def look(settings: Record, state: Record) -> None:
    """Find the teammates in a new scan."""
    glimpse_at(settings.robot, state.safe.sight, settings.range_max, False, state.glimpse)
    update_tracks(settings, state)
    if settings.plain:
        glimpse_at(settings.robot, state.safe.sight, settings.range_max, True, state.glimpse)
    elif settings.law == LEARNED:
        keep_two(state.glimpse, _wanted(settings, 0, 1))


@compiled
def prepare_view(settings: Record, state: Record) -> None:
    """Fill in the network's inputs. Between its two teammates, a robot drops back and aside."""
    points, spacing = state.glimpse.points, _wanted(settings, 0, 1)
    cross = points[0, 0] * points[1, 1] - points[0, 1] * points[1, 0]
    between = points[0, 0] * points[1, 0] + points[0, 1] * points[1, 1] < 0
    flat = state.glimpse.count == 2 and between and abs(cross) < 0.3 * spacing**2
    state.speed *= 1 - 0.4 * flat
    heading = state.heading + 0.5 * flat
    view_of(
        settings.robot, state.glimpse, state.yaw, heading, spacing, settings.plain, state.picture
    )


@compiled
def _wanted(settings: Record, i: int, j: int) -> float:
    offsets = settings.offsets
    return norm(offsets[j, 0] - offsets[i, 0], offsets[j, 1] - offsets[i, 1])


@compiled
def hold_distances(settings: Record, state: Record) -> tuple[float, float, float]:
    """Return the law's command, and the mean error of the robot's distances."""
    robot, me, offsets = settings.robot, state.index, settings.offsets
    ux, uy = rotate(state.speed, 0.0, state.heading)
    count, error, first, ax, ay = 0, 0.0, 0, 0.0, 0.0
    for j in range(settings.robots):
        track = state.tracks.each[j]
        if not settings.linked[me, j] or max(track.unknown, track.idle) > FORGOTTEN:
            continue
        dx, dy = to_steered_point(
            robot, state.yaw, state.heading, track.x - state.x, track.y - state.y
        )
        px, py = pull(settings.gain, dx, dy, _wanted(settings, me, j))
        ux, uy, error = ux + px, uy + py, error + abs(norm(dx, dy) - _wanted(settings, me, j))
        if count == 0:
            first, ax, ay = j, dx, dy
        elif count == 1:
            area = (offsets[first, 0] - offsets[me, 0]) * (offsets[j, 1] - offsets[me, 1])
            area -= (offsets[first, 1] - offsets[me, 1]) * (offsets[j, 0] - offsets[me, 0])
            px, py = unfold(settings.gain, ax, ay, dx, dy, area)
            ux, uy = ux + px, uy + py
        count += 1
    v, w = to_wheels(robot, state.yaw, ux, uy) if norm(ux, uy) > 0.015 else (0.0, 0.0)
    if settings.law == LEARNED:
        left, right = state.wheels[0] * state.speed, state.wheels[1] * state.speed
        v, w = within_limits(robot, (left + right) / 2, (right - left) / robot.wheel_separation)
    return v, w, error / max(count, 1)
