"""Where each teammate is, in the robot's own odometry frame.

A track begins at the teammate's start, and follows its turret from scan to scan. The radio, if
there is one, only bridges the times in which the turret is hidden.
"""

import math

from covey.control.formation import LINK_TIMEOUT
from covey.control.params import MAX_ROBOTS
from covey.control.plane import norm, rotate
from covey.jit import Array, Record, Records, compiled, layout

# A teammate that has been neither seen nor heard for this long is left out of the law.
# So is one that has fallen silent and stands still, which must not hold the rest back.
FORGOTTEN = 5.0

TRACK = layout(x=float, y=float, vx=float, vy=float, unseen=float, unknown=float, idle=float)
TRACKS = layout(begun=bool, each=(TRACK, MAX_ROBOTS))


@compiled
def reach_of(robot: Record, track: Record) -> float:
    """Return how far from its track a turret may be."""
    return float(0.2 + robot.max_speed * min(0.4 + track.unknown, 2.0))


@compiled
def carry_tracks(settings: Record, state: Record, heard: Records, ages: Array) -> None:
    """Move the tracks on by one period."""
    tracks, offset = state.tracks, settings.robot.lidar_offset
    for j in range(settings.robots):
        track, elapsed = tracks.each[j], state.dt * state.may_move
        if not tracks.begun:
            dx, dy = rotate(offset, 0.0, settings.starts[j, 2])
            track.x, track.y = settings.starts[j, 0] + dx, settings.starts[j, 1] + dy
        track.x, track.y = track.x + track.vx * elapsed, track.y + track.vy * elapsed
        track.unseen, track.unknown = track.unseen + elapsed, track.unknown + elapsed
        resting = norm(track.vx, track.vy) < 0.4 * state.speed or track.idle > FORGOTTEN
        track.idle = (track.idle + elapsed) * (resting and LINK_TIMEOUT < ages[j] < math.inf)
        if track.unseen > 0.5 and ages[j] < LINK_TIMEOUT:
            other = heard[j]
            dx, dy = rotate(offset, 0.0, other.yaw)
            track.x, track.y = other.x + dx + other.vx * ages[j], other.y + dy + other.vy * ages[j]
            track.vx, track.vy, track.unknown = other.vx, other.vy, 0.0
        elif track.unseen > 0.5:
            track.vx, track.vy = rotate(state.speed, 0.0, state.heading)
    tracks.begun = True


@compiled
def update_tracks(settings: Record, state: Record) -> None:
    """Give each point of a new glimpse to the nearest track, or else to one that has been lost."""
    glimpse, scan, robot = state.glimpse, state.scan, settings.robot
    axle_x, axle_y = rotate(-robot.lidar_offset, 0.0, scan.yaw)
    age = state.time - scan.time
    for n in range(glimpse.count):
        x, y = scan.x + axle_x + glimpse.points[n, 0], scan.y + axle_y + glimpse.points[n, 1]
        best, least = -1, math.inf
        for j in range(settings.robots):
            track = state.tracks.each[j]
            apart = norm(track.x - x, track.y - y)
            fits = apart < reach_of(robot, track) or (track.unknown > 2 and apart < 2.5)
            if j != state.index and fits and apart < least:
                best, least = j, apart
        if best >= 0:
            track = state.tracks.each[best]
            off_x, off_y = x + track.vx * age - track.x, y + track.vy * age - track.y
            if least < reach_of(robot, track):
                track.vx += 0.3 * off_x / max(track.unseen, 0.1)
                track.vy += 0.3 * off_y / max(track.unseen, 0.1)
            track.x, track.y = track.x + off_x, track.y + off_y
            track.unseen = track.unknown = 0.0
