"""Finds and tracks moving obstacles, by matching the newest scan against one a second older."""

import math

from covey.control.plane import norm
from covey.control.safe.sight import HISTORY, mark_transient
from covey.control.scan import BIN, BINS, sees_past
from covey.jit import Record, compiled, layout

MAX_MOVERS = 12
MAX_MOVER_SPEED = 0.5
_MIN_SPEED = 0.04
_MAX_WIDTH = 1.5
_BASELINE = 0.75
_SAMPLES = 12
# A track outlives this long a pause, such as a turn at the end of a run, or a spell out of sight.
_LIFE = 3.0

MOVER = layout(
    x=float,
    y=float,
    radius=float,
    vx=float,
    vy=float,
    top_speed=float,
    seen=float,  # the time of x and y
    moved=float,  # when it was last seen to move
    detections=int,
)
MOVERS = layout(count=int, tracks=(MOVER, MAX_MOVERS))


@compiled
def is_confirmed(mover: Record) -> bool:
    """Return whether a track has moved in enough scans not to be noise."""
    return bool(mover.detections >= 2)


@compiled
def _mismatch(sight: Record, cluster: Record, old: Record, dx: float, dy: float) -> float:
    """Return from 0 to 1 how badly a cluster fits the old scan, had it moved by (dx, dy)."""
    scan, total, count = sight.scans[sight.newest], 0.0, 0.0
    stride = (cluster.last - cluster.first) // _SAMPLES + 1
    for n in range(cluster.first + stride // 2, cluster.last, stride):
        k = sight.order[n]
        x, y = scan.xs[k] - dx - old.x, scan.ys[k] - dy - old.y
        place = (math.atan2(y, x) - old.yaw) / BIN
        nearest = math.floor(place + 0.5)
        reading = old.ranges[nearest % BINS]
        if reading == 0:
            reading = old.ranges[(nearest + (1 if place > nearest else -1)) % BINS]
        weight = 1.0 if reading > 0 else 0.4
        total += weight * min(abs(reading - norm(x, y)) / 0.05, 1.0) ** 2
        count += weight
    return total / count


@compiled
def _has_moved(sight: Record, cluster: Record, old: Record, range_max: float) -> bool:
    """Return whether a cluster fills space that was empty, or has left space that it filled."""
    scan, evidence = sight.scans[sight.newest], 0
    for n in range(cluster.first, cluster.last):
        k = sight.order[n]
        evidence += sees_past(old, scan.xs[k], scan.ys[k], 0.035, range_max)
    x, y = scan.x + cluster.mean * cluster.x, scan.y + cluster.mean * cluster.y
    reach = cluster.width / 2 + 0.2
    for k in range(BINS):
        if old.ranges[k] > 0 and (old.xs[k] - x) ** 2 + (old.ys[k] - y) ** 2 < reach * reach:
            evidence += sees_past(scan, old.xs[k], old.ys[k], 0.035, range_max)
    return bool(evidence >= 3 + 0.25 * (cluster.last - cluster.first))


@compiled
def _velocity(sight: Record, cluster: Record, old: Record, range_max: float) -> tuple[float, float]:
    """Return the velocity that explains a cluster best; zero unless it clearly moved."""
    still = _mismatch(sight, cluster, old, 0.0, 0.0)
    if still < 0.25 or not _has_moved(sight, cluster, old, range_max):
        return 0.0, 0.0
    elapsed = sight.scans[sight.newest].time - old.time
    best, best_x, best_y = still, 0.0, 0.0
    step, steps = 0.05, int(MAX_MOVER_SPEED * elapsed / 0.05)
    for _ in range(3):
        centre_x, centre_y = best_x, best_y
        for i in range(-steps, steps + 1):
            for j in range(-steps, steps + 1):
                dx, dy = centre_x + i * step, centre_y + j * step
                # A flat side fits any slide along itself; prefer the least.
                cost = _mismatch(sight, cluster, old, dx, dy) + 0.3 * norm(dx, dy)
                if cost < best:
                    best, best_x, best_y = cost, dx, dy
        step, steps = step / 2.5, 2
    if best > 0.55 or best > 0.75 * still or norm(best_x, best_y) < _MIN_SPEED * elapsed:
        return 0.0, 0.0
    return best_x / elapsed, best_y / elapsed


@compiled
def _associate(movers: Record, x: float, y: float, time: float) -> int:
    found, best = -1, 0.0
    for n in range(movers.count):
        mover = movers.tracks[n]
        age = time - mover.seen
        gap = norm(mover.x + mover.vx * age - x, mover.y + mover.vy * age - y) - mover.radius
        if gap < 0.1 + 0.2 * age and (found < 0 or gap < best):
            found, best = n, gap
    return found


@compiled
def track_movers(movers: Record, sight: Record, range_max: float) -> None:
    """Update the tracks from the newest scan, and mark their points as transient."""
    scan, kept = sight.scans[sight.newest], 0
    for n in range(movers.count):
        mover = movers.tracks[n]
        if scan.time - mover.moved < (_LIFE if is_confirmed(mover) else 0.7):
            movers.tracks[kept] = mover
            kept += 1
    movers.count, old = kept, scan
    for back in range(1, sight.stored):
        if scan.time - old.time < _BASELINE:
            old = sight.scans[(sight.newest - back) % HISTORY]
    if not 0.3 < scan.time - old.time < 2.5:
        return
    for n in range(sight.count):
        cluster = sight.clusters[n]
        few = cluster.last - cluster.first < 4
        if few or cluster.width > _MAX_WIDTH or sight.transient[sight.order[cluster.first]]:
            continue
        vx, vy = _velocity(sight, cluster, old, range_max)
        sine = math.sin(min(cluster.span + BIN, 2.0) / 2)
        radius = min(cluster.nearest * sine / (1 - sine), 0.6 * cluster.width + 0.03)
        depth = cluster.nearest + radius
        found = _associate(
            movers, scan.x + depth * cluster.x, scan.y + depth * cluster.y, scan.time
        )
        moving = vx != 0 or vy != 0
        if found < 0 and moving and movers.count < MAX_MOVERS:
            found, fresh = movers.count, movers.tracks[movers.count]
            fresh.vx, fresh.vy, fresh.radius, fresh.top_speed = vx, vy, radius, 0.0
            fresh.detections = 0
            movers.count += 1
        if found < 0:
            continue
        mover = movers.tracks[found]
        if radius < 0.6 * mover.radius and not moving:
            continue
        mover.radius = max(radius, 0.97 * mover.radius)
        depth, mover.seen = cluster.nearest + mover.radius, scan.time
        mover.x, mover.y = scan.x + depth * cluster.x, scan.y + depth * cluster.y
        if moving:
            share = 0.8 if vx * mover.vx + vy * mover.vy < 0 else 0.35
            mover.vx += share * (vx - mover.vx)
            mover.vy += share * (vy - mover.vy)
            mover.top_speed = max(0.98 * mover.top_speed, norm(mover.vx, mover.vy))
            mover.moved = scan.time
            mover.detections += 1
    for n in range(movers.count):
        mover = movers.tracks[n]
        if is_confirmed(mover) and mover.seen == scan.time:
            mark_transient(sight, mover.x, mover.y, mover.radius + 0.1)
