"""The simulator's tables of obstacles and robots, and how obstacles move and appear."""

import numpy as np

from covey.control.plane import norm, segment_distance
from covey.jit import Array, Record, Records, inner, layout
from covey.scenario.scenery import Body
from covey.sim.edges import ABSENT, AX, AY, BX, BY, HOME, RADIUS

BODY = layout(
    first=int,  # its edges are first to last - 1
    last=int,
    appears_within=float,
    travel_x=float,
    travel_y=float,
    speed=float,
    present=bool,
    shift_x=float,  # from where it started
    shift_y=float,
    appeared_at=float,
    middle_x=float,
    middle_y=float,
    notices_within=float,  # of its middle; a robot any farther cannot reveal it
)
WORLD = layout(
    steps=int,
    table=int,  # the world whose edges it uses: copies share them, to stay in the processor's cache
    blocks=int,
    changing=int,  # bodies
)
BASE = layout(
    x=float,
    y=float,
    yaw=float,
    v=float,
    w=float,
    cos=float,  # of its yaw
    sin=float,
    lidar_x=float,
    lidar_y=float,
    drift_x=float,
    drift_y=float,
    believed=(float, 3),  # the pose according to odometry
    distance_error=float,
    yaw_error=float,  # a metre
    clearance=float,
    nearest=int,  # a body's index, or -1 - the index of a teammate
    next_scan=float,
    scans=int,
    scan_time=float,
    scan_pose=(float, 3),
    stream="u8",
)


def changing_body(body: Body, first: int) -> tuple[float, ...]:
    """Return the `BODY` of an obstacle whose edges start at `first` in the table."""
    ends = body.edges[:, :RADIUS].reshape(-1, 2)
    size = np.linalg.norm(ends - ends.mean(0), axis=1).max() + body.edges[:, RADIUS].max()
    motion = (body.appears_within, *body.travel, body.speed, not body.appears_within)
    notice = (*ends.mean(0), size + body.appears_within + 1e-6)
    return (first, first + len(body.edges), *motion, 0, 0, 0, *notice)


@inner
def put_body(body: Record, edges: Array) -> None:
    """Write where a body's edges are now."""
    for k in range(body.first, body.last):
        for row in range(RADIUS):
            edges[row, k] = edges[HOME + row, k] + (body.shift_y if row % 2 else body.shift_x)
        edges[RADIUS, k] = edges[HOME + RADIUS, k] if body.present else ABSENT


@inner
def update_body(body: Record, edges: Array, bases: Records, time: float) -> None:
    """Move a body to where it is at `time`, and reveal it if a robot has come near."""
    length = norm(body.travel_x, body.travel_y)
    if length > 0:
        share = 1 - abs(body.speed * time / length % 2 - 1)
        body.shift_x, body.shift_y = share * body.travel_x, share * body.travel_y
        put_body(body, edges)
    for i in range(len(bases)):
        x, y = bases[i].x - body.shift_x, bases[i].y - body.shift_y
        if body.present or norm(x - body.middle_x, y - body.middle_y) > body.notices_within:
            continue
        for k in range(body.first, body.last):
            apart = segment_distance(
                bases[i].x, bases[i].y, edges[AX, k], edges[AY, k], edges[BX, k], edges[BY, k]
            )
            if apart - edges[HOME + RADIUS, k] <= body.appears_within:
                body.present, body.appeared_at = True, time
                put_body(body, edges)
