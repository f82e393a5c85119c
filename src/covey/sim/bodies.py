"""The simulator's tables of obstacles and robots, and how obstacles move and appear."""

from covey.control.plane import norm, segment_distance
from covey.jit import Array, Record, Records, compiled, layout

EDGE = layout(ax=float, ay=float, bx=float, by=float, radius=float, body=int)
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
)
WORLD = layout(steps=int, edges=int, changing=int)  # changing bodies come first
BASE = layout(
    x=float,
    y=float,
    yaw=float,
    v=float,
    w=float,
    drift_x=float,
    drift_y=float,
    believed=(float, 3),  # the pose according to odometry
    distance_error=float,
    yaw_error=float,  # a metre
    clearance=float,
    nearest=int,  # a body's index, or -1 - the index of a teammate
    near_count=int,  # edges listed around (near_x, near_y)
    near_x=float,
    near_y=float,
    next_scan=float,
    scans=int,
    scan_time=float,
    scan_pose=(float, 3),
    stream="u8",
)

# How far a robot may move before the edges around it are listed again.
_RELIST = 0.5


@compiled
def placed(edge: Record, body: Record, x: float, y: float) -> tuple[float, float, float, float]:
    """Return the present ends of an edge, relative to (x, y)."""
    dx, dy = body.shift_x - x, body.shift_y - y
    return edge.ax + dx, edge.ay + dy, edge.bx + dx, edge.by + dy


@compiled
def update_body(body: Record, edges: Records, bases: Records, time: float) -> None:
    """Move a body to where it is at `time`, and reveal it if a robot has come near."""
    length = norm(body.travel_x, body.travel_y)
    if length > 0:
        share = 1 - abs(body.speed * time / length % 2 - 1)
        body.shift_x, body.shift_y = share * body.travel_x, share * body.travel_y
    if body.present:
        return
    for k in range(body.first, body.last):
        for i in range(len(bases)):
            ax, ay, bx, by = placed(edges[k], body, bases[i].x, bases[i].y)
            if segment_distance(0.0, 0.0, ax, ay, bx, by) - edges[k].radius <= body.appears_within:
                body.present, body.appeared_at = True, time


@compiled
def list_near(
    base: Record, world: Record, edges: Records, bodies: Records, reach: float, near: Array
) -> None:
    """Keep in `near` the indices of all edges that can be within `reach` of a robot."""
    if base.near_count >= 0 and norm(base.x - base.near_x, base.y - base.near_y) < _RELIST:
        return
    base.near_x, base.near_y, base.near_count = base.x, base.y, 0
    for k in range(world.edges):
        edge = edges[k]
        apart = segment_distance(base.x, base.y, edge.ax, edge.ay, edge.bx, edge.by) - edge.radius
        if apart < reach + _RELIST or bodies[edge.body].speed > 0:
            near[base.near_count] = k
            base.near_count += 1
