"""The last few scans, cut into clusters of neighbouring points."""

import math

from covey.control.plane import norm
from covey.control.scan import BIN, BINS, SCAN
from covey.jit import Record, compiled, layout

HISTORY = 12
# Points farther than this cannot matter to the filter before the scan that holds them expires.
_NEAR = 0.9
# Points this close along a surface are averaged, which takes out most of the range noise.
_PATCH = 0.015

CLUSTER = layout(
    first=int,  # its points are order[first] to order[last - 1]
    last=int,
    x=float,  # the unit vector from the lidar to its middle
    y=float,
    nearest=float,
    mean=float,
    span=float,  # the angle that it covers
    width=float,  # between its ends
)
SURFACE = layout(count=int, xs=(float, BINS), ys=(float, BINS))
SIGHT = layout(
    newest=int,
    stored=int,
    scans=(SCAN, HISTORY),
    surfaces=(SURFACE, HISTORY),  # the near points of each scan, smoothed
    order=(int, BINS),  # the newest scan's bins that have a return, starting at a gap
    count=int,
    clusters=(CLUSTER, BINS),
    transient=("u1", BINS),  # bins that show a teammate or something moving
)


@compiled
def _apart(scan: Record, a: int, b: int) -> bool:
    reach, angle = min(scan.ranges[a], scan.ranges[b]), BIN * ((b - a) % BINS)
    limit = min(0.06 + 1.5 * reach * angle, 0.11 + 0.03 * reach)
    return bool(angle > 1 or norm(scan.xs[a] - scan.xs[b], scan.ys[a] - scan.ys[b]) > limit)


@compiled
def _describe(cluster: Record, sight: Record, scan: Record) -> None:
    a, b = sight.order[cluster.first], sight.order[cluster.last - 1]
    cluster.span = (b - a) % BINS * BIN
    cluster.width = norm(scan.xs[a] - scan.xs[b], scan.ys[a] - scan.ys[b])
    middle = math.atan2(scan.ys[a] - scan.y, scan.xs[a] - scan.x) + cluster.span / 2
    cluster.x, cluster.y = math.cos(middle), math.sin(middle)
    cluster.nearest, cluster.mean = math.inf, 0.0
    for n in range(cluster.first, cluster.last):
        reading = scan.ranges[sight.order[n]]
        cluster.nearest = min(cluster.nearest, reading)
        cluster.mean += reading / (cluster.last - cluster.first)


@compiled
def _smooth(surface: Record, scan: Record) -> None:
    surface.count, start, members = 0, 0, 0
    for k in range(BINS):
        reading = scan.ranges[k]
        if not 0 < reading < _NEAR:
            continue
        along, across = (k - start) * BIN * reading, abs(reading - scan.ranges[start])
        if members == 0 or along > _PATCH or across > 0.04:
            start, members = k, 0
            surface.count += 1
        members += 1
        n = surface.count - 1
        surface.xs[n] += (scan.xs[k] - surface.xs[n]) / members
        surface.ys[n] += (scan.ys[k] - surface.ys[n]) / members


@compiled
def add_scan(sight: Record, scan: Record) -> None:
    """Store a new scan, and find its clusters."""
    sight.newest, sight.stored = (sight.newest + 1) % HISTORY, min(sight.stored + 1, HISTORY)
    sight.scans[sight.newest] = scan
    _smooth(sight.surfaces[sight.newest], scan)
    start, previous = 0, -1
    for k in range(BINS):
        sight.transient[k] = False
        if scan.ranges[k] > 0:
            if previous >= 0 and _apart(scan, previous, k):
                start = k
            previous = k
    sight.count, points = 0, 0
    for turn in range(start, start + BINS):
        k = turn % BINS
        if scan.ranges[k] > 0:
            if points == 0 or _apart(scan, sight.order[points - 1], k):
                sight.clusters[sight.count].first = points
                sight.count += 1
            sight.order[points] = k
            points += 1
            sight.clusters[sight.count - 1].last = points
    for n in range(sight.count):
        _describe(sight.clusters[n], sight, scan)


@compiled
def mark_transient(sight: Record, x: float, y: float, radius: float) -> None:
    """Keep the newest scan's points within a disc out of the memory."""
    scan = sight.scans[sight.newest]
    for k in range(BINS):
        if (scan.xs[k] - x) ** 2 + (scan.ys[k] - y) ** 2 < radius * radius:
            sight.transient[k] = True


@compiled
def as_turret(robot: Record, scan: Record, cluster: Record) -> tuple[float, float, float]:
    """Return a cluster's centre and distance as a turret; the distance is inf if it is too big."""
    distance, diameter = cluster.mean + robot.turret_radius * math.pi / 4, 2 * robot.turret_radius
    if cluster.span * distance > 1.15 * diameter or cluster.width > diameter + 0.06:
        return 0.0, 0.0, math.inf
    return scan.x + distance * cluster.x, scan.y + distance * cluster.y, distance
