"""The floor that teammates and moving obstacles are about to use."""

import math

from covey.control.formation import LINK_TIMEOUT
from covey.control.plane import clamp, norm, segment_distance
from covey.control.safe.movers import is_confirmed
from covey.control.safe.teammates import body_radius
from covey.control.signals import HORIZON, IMMOBILE
from covey.jit import Array, Record, Records, compiled, layout

MAX_CLAIMS = 32
# Moving obstacles give way to nobody.
MOVER_PRIORITY = 10_000.0
_RELEVANT = 3.5

CLAIM = layout(
    xs=(float, HORIZON + 1),  # where it will be, a second apart
    ys=(float, HORIZON + 1),
    radius=float,  # how near this robot's axle may come
    priority=float,
    moving=bool,
    mover=bool,
)
CLAIMS = layout(count=int, entries=(CLAIM, MAX_CLAIMS))


@compiled
def position_at(claim: Record, time: float) -> tuple[float, float]:
    """Return where a claimant will be; before now, where it would be if it went back."""
    k = int(clamp(time, 0.0, HORIZON - 1.0))
    share = min(time - k, 1.0)
    x, y = claim.xs[k], claim.ys[k]
    return x + share * (claim.xs[k + 1] - x), y + share * (claim.ys[k + 1] - y)


@compiled
def room_during(claim: Record, x: float, y: float, start: float, end: float) -> float:
    """Return how far a point stays outside a claim between two times."""
    if not claim.mover:
        start = max(start, 0.0)
    end, least = min(end, HORIZON), math.inf
    ax, ay = position_at(claim, start)
    while True:
        start = min(max(math.floor(start) + 1.0, 1.0), end)
        bx, by = position_at(claim, start)
        least = min(least, segment_distance(x, y, ax, ay, bx, by))
        if start >= end:
            return float(least - claim.radius)
        ax, ay = bx, by


@compiled
def room_at(claim: Record, x: float, y: float, time: float) -> float:
    """Return how far outside a claim a robot passing (x, y) at `time` would be."""
    if claim.mover:
        # It may turn back at any moment.
        return room_during(claim, x, y, max(0.3 * time - 1.5, -1.5), time + 1.5)
    return room_during(claim, x, y, time - 1.0, time + 1.5)


@compiled
def room_to_stand(claims: Record, x: float, y: float, priority: float) -> float:
    """Return how far a point is outside every claim above `priority`, for as long as they last."""
    least = math.inf
    for n in range(claims.count):
        claim = claims.entries[n]
        if claim.priority > priority:
            least = min(least, room_during(claim, x, y, -1.5, HORIZON))
    return least


@compiled
def gather_claims(settings: Record, state: Record, heard: Records, ages: Array) -> None:
    """List the claims near a robot: moving obstacles, teammates heard, and those only seen."""
    safe, radius = state.safe, body_radius(settings.robot)
    claims, spacing = safe.claims, 2 * radius + 0.17
    claims.count = 0
    for n in range(safe.movers.count):
        mover = safe.movers.tracks[n]
        if is_confirmed(mover):
            claim = _add(claims, mover.radius + radius + 0.2, MOVER_PRIORITY, True)
            boost = mover.top_speed / max(norm(mover.vx, mover.vy), 0.02)
            for k in range(HORIZON + 1):
                ahead = k * boost + state.time - mover.seen
                claim.xs[k], claim.ys[k] = mover.x + mover.vx * ahead, mover.y + mover.vy * ahead
    # The other laws keep robots apart themselves, and do not follow the courses announced.
    for j in range(len(heard) * (not state.by_law)):
        message = heard[j]
        if ages[j] < LINK_TIMEOUT and norm(message.x - state.x, message.y - state.y) < _RELEVANT:
            claim = _add(claims, spacing, message.priority, norm(message.vx, message.vy) > 0.03)
            claim.xs[0], claim.ys[0] = message.x, message.y
            for k in range(HORIZON):
                claim.xs[k + 1] = message.x + message.course[k, 0]
                claim.ys[k + 1] = message.y + message.course[k, 1]
    for n in range(safe.teammates.count):
        sighting = safe.teammates.sightings[n]
        if not sighting.expected:
            claim = _add(claims, spacing, IMMOBILE, False)
            for k in range(HORIZON + 1):
                claim.xs[k], claim.ys[k] = sighting.x, sighting.y


@compiled
def _add(claims: Record, radius: float, priority: float, moving: bool) -> Record:
    claims.count = min(claims.count + 1, MAX_CLAIMS)
    claim = claims.entries[claims.count - 1]
    claim.radius, claim.priority, claim.moving = radius, priority, moving
    claim.mover = priority == MOVER_PRIORITY
    return claim
