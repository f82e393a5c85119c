"""The safety filter: a control barrier function, and then a check that the robot can still stop.

Each near point, and each teammate's turret, limits how fast the robot may close on it. These
limits are linear in (v, w), so the commands that meet them all form a convex polygon that holds
(0, 0). The filter takes the point of it nearest the request. `docs/safety.md` has the guarantee.
"""

import math

from covey.control.drive import advance, respond
from covey.control.formation import LINK_TIMEOUT, LOOK_AHEAD
from covey.control.plane import clamp, norm, rotate
from covey.control.safe.movers import is_confirmed
from covey.control.safe.sight import HISTORY
from covey.control.safe.teammates import body_radius, is_sighted, reported_turret
from covey.control.signals import Reason
from covey.jit import Array, Record, Records, compiled, layout

MARGIN = 0.025
TEAMMATE_MARGIN = 0.05
# Within this of an obstacle the robot may only creep closer.
_SOFT_MARGIN = 0.045
_GAIN, _CREEP, _TEAMMATE_GAIN = 2.5, 0.4, 1.5
# The guarded shape's round nose is centred this far ahead of the axle, so that turning away from
# an obstacle frees the robot to drive, and it slides past rather than hooking on.
_NOSE = 0.03
_EASING = 0.06
_POINT_LIFE = 0.85
_RANGE = 0.2
_MAX_POINTS, _MAX_TURRETS, _MAX_CORNERS = 1536, 96, 128

GUARD = layout(
    margin=float,  # grows to MARGIN and never shrinks, so a robot can leave a tight start
    back=float,
    side=float,
    points=int,
    xs=(float, _MAX_POINTS),  # in the robot's frame
    ys=(float, _MAX_POINTS),
    gaps=(float, _MAX_POINTS),
    turrets=int,
    turret_xs=(float, _MAX_TURRETS),
    turret_ys=(float, _MAX_TURRETS),
    turret_limits=(float, _MAX_TURRETS),
    corners=int,
    polygon=(float, (2, _MAX_CORNERS, 2)),  # of (v, LOOK_AHEAD w); the second is scratch
)


@compiled
def _gap(guard: Record, x: float, y: float) -> tuple[float, float, float]:
    """Return a point's signed distance from the guarded shape, and the outward normal."""
    if x > _NOSE:
        distance = norm(x - _NOSE, y)
        return distance - guard.side, (x - _NOSE) / distance, y / distance
    behind, beside, sign = guard.back - x, abs(y) - guard.side, math.copysign(1.0, y)
    if min(behind, beside) > 0:
        distance = norm(behind, beside)
        return distance, -behind / distance, sign * beside / distance
    return (behind, -1.0, 0.0) if behind > beside else (beside, 0.0, sign)


@compiled
def _gather_points(settings: Record, state: Record) -> None:
    robot, guard, sight = settings.robot, state.safe.guard, state.safe.sight
    # The shape holds the body, the wheels, and the lidar's blind disc.
    guard.back = min(robot.back, robot.lidar_offset - settings.range_min)
    corner = norm(robot.front - _NOSE, robot.side)
    guard.side = max(max(robot.wheel_side + 0.001, corner), settings.range_min)
    cos, sin = math.cos(state.yaw), math.sin(state.yaw)
    guard.points, least = 0, _RANGE
    for back in range(sight.stored):
        k = (sight.newest - back) % HISTORY
        if back > 2 and state.time - sight.scans[k].time > _POINT_LIFE:
            break
        surface = sight.surfaces[k]
        for n in range(surface.count):
            dx, dy = surface.xs[n] - state.x, surface.ys[n] - state.y
            x, y = cos * dx + sin * dy, cos * dy - sin * dx
            gap = _gap(guard, x, y)[0]
            if gap < _RANGE and guard.points < _MAX_POINTS:
                guard.xs[guard.points], guard.ys[guard.points], guard.gaps[guard.points] = x, y, gap
                guard.points, least = guard.points + 1, min(least, gap)
    if sight.stored >= 3:
        guard.margin = min(max(guard.margin, least - 0.015), MARGIN)


@compiled
def _add_turret(state: Record, x: float, y: float, limit: float) -> None:
    guard = state.safe.guard
    if norm(x - state.x, y - state.y) < limit + 0.4 and guard.turrets < _MAX_TURRETS:
        n = guard.turrets
        guard.turret_xs[n], guard.turret_ys[n] = rotate(x - state.x, y - state.y, -state.yaw)
        guard.turret_limits[n], guard.turrets = limit, n + 1


@compiled
def _gather_turrets(settings: Record, state: Record, heard: Records, ages: Array) -> None:
    robot, teammates = settings.robot, state.safe.teammates
    limit = 2 * body_radius(robot) + TEAMMATE_MARGIN
    state.safe.guard.turrets = 0
    for n in range(teammates.count):
        seen = teammates.sightings[n]
        _add_turret(state, seen.x, seen.y, limit + robot.max_speed * (state.time - seen.time))
    for j in range(len(heard)):
        if ages[j] < LINK_TIMEOUT:
            x, y, doubt = reported_turret(robot, heard[j], ages[j])
            _add_turret(
                state, x, y, limit + doubt * (not is_sighted(teammates, x, y, doubt)) - 0.05
            )


@compiled
def _cut(guard: Record, a: float, b: float, bound: float) -> None:
    """Keep the part of the polygon where a v + b w <= bound."""
    polygon, count, b = guard.polygon, 0, b / LOOK_AHEAD
    inside = True
    for k in range(guard.corners):
        inside &= a * polygon[0, k, 0] + b * polygon[0, k, 1] <= bound
    if inside:
        return
    for k in range(guard.corners):
        n = (k + 1) % guard.corners
        pv, pw, qv, qw = polygon[0, k, 0], polygon[0, k, 1], polygon[0, n, 0], polygon[0, n, 1]
        p, q = a * pv + b * pw - bound, a * qv + b * qw - bound
        if p <= 0 and count < _MAX_CORNERS:
            polygon[1, count, 0], polygon[1, count, 1], count = pv, pw, count + 1
        if p * q < 0 and count < _MAX_CORNERS:
            polygon[1, count, 0] = pv + (qv - pv) * p / (p - q)
            polygon[1, count, 1], count = pw + (qw - pw) * p / (p - q), count + 1
    for k in range(count):
        polygon[0, k, 0], polygon[0, k, 1] = polygon[1, k, 0], polygon[1, k, 1]
    guard.corners = count


@compiled
def _nearest_allowed(robot: Record, guard: Record, v: float, w: float) -> tuple[float, float, int]:
    """Return the allowed command nearest (v, w), and the reason if that is another."""
    guard.corners, half = 4, robot.wheel_separation / 2
    for k in range(4):
        guard.polygon[0, k, 0] = robot.max_speed * (1 if k < 2 else -1)
        guard.polygon[0, k, 1] = robot.max_turn * LOOK_AHEAD * (1 if 0 < k < 3 else -1)
    for k in range(4):
        _cut(guard, 1.0 if k < 2 else -1.0, half if k % 2 else -half, robot.wheel_speed)
    reason, worst = Reason.NONE.value, 1e-9
    for n in range(guard.points + guard.turrets):
        if n < guard.points:
            x, y = guard.xs[n], guard.ys[n]
            gap, nx, ny = _gap(guard, x, y)
            a, b = nx, ny * x - nx * y
            bound = _GAIN * max(gap - _SOFT_MARGIN, 0.0) + _CREEP * max(gap - guard.margin, 0.0)
        else:
            k = n - guard.points
            x, y = guard.turret_xs[k] - robot.lidar_offset, guard.turret_ys[k]
            distance = norm(x, y) + 1e-9
            a, b = x / distance, robot.lidar_offset * y / distance
            bound = _TEAMMATE_GAIN * max(distance - guard.turret_limits[k], 0.0)
        _cut(guard, a, b, bound + 1e-9)
        if a * v + b * w - bound > worst:
            worst = a * v + b * w - bound
            reason = Reason.OBSTACLE.value if n < guard.points else Reason.TEAMMATE.value
    if reason == Reason.NONE.value:
        return v, w, reason
    w, best_v, best_w = w * LOOK_AHEAD, 0.0, 0.0
    for k in range(guard.corners):
        p, q = guard.polygon[0, k], guard.polygon[0, (k + 1) % guard.corners]
        dv, dw = q[0] - p[0], q[1] - p[1]
        share = clamp(((v - p[0]) * dv + (w - p[1]) * dw) / (dv * dv + dw * dw + 1e-18), 0.0, 1.0)
        if norm(p[0] + share * dv - v, p[1] + share * dw - w) < norm(best_v - v, best_w - w):
            best_v, best_w = p[0] + share * dv, p[1] + share * dw
    return best_v, best_w / LOOK_AHEAD, reason


@compiled
def _can_stop(settings: Record, state: Record, command_v: float, command_w: float) -> bool:
    """Return whether two periods of a command, then full braking, keep all the margins."""
    robot, guard, dt = settings.robot, state.safe.guard, max(settings.period, 0.05)
    x, y, yaw, v, w = 0.0, 0.0, 0.0, state.v, state.w
    for step in range(100):
        driven = 1.0 * (step < 2)
        next_v, next_w = respond(robot, v, w, driven * command_v, driven * command_w, dt)
        x, y, yaw = advance(x, y, yaw, (v + next_v) / 2, (w + next_w) / 2, dt)
        v, w, cos, sin = next_v, next_w, math.cos(yaw), math.sin(yaw)
        swept = norm(x, y) + 0.3 * abs(yaw)
        for n in range(guard.points):
            if guard.gaps[n] - swept < guard.margin:
                dx, dy = guard.xs[n] - x, guard.ys[n] - y
                gap = _gap(guard, cos * dx + sin * dy, cos * dy - sin * dx)[0]
                if gap < min(guard.margin, guard.gaps[n]) - 1e-6:
                    return False
        offset = robot.lidar_offset
        for n in range(guard.turrets):
            tx, ty = guard.turret_xs[n], guard.turret_ys[n]
            floor = min(2 * body_radius(robot) + 0.6 * TEAMMATE_MARGIN, norm(tx - offset, ty))
            if norm(tx - x - offset * cos, ty - y - offset * sin) < floor - 1e-6:
                return False
        if step >= 2 and abs(v) + abs(w) < 1e-9:
            break
    return True


@compiled
def _about_to_be_hit(settings: Record, state: Record) -> bool:
    """Return whether a moving obstacle could arrive before the robot has stopped."""
    robot, movers = settings.robot, state.safe.movers
    braking = (abs(state.v) + abs(state.w) * robot.wheel_separation / 2) / robot.acceleration
    for n in range(movers.count):
        mover = movers.tracks[n]
        x, y = rotate(mover.x - state.x, mover.y - state.y, -state.yaw)
        gap = _gap(state.safe.guard, x, y)[0] - mover.radius
        reach = mover.top_speed * (state.time - mover.seen + braking + 0.15)
        if is_confirmed(mover) and gap < reach + 0.02:
            return True
    return False


@compiled
def make_safe(
    settings: Record, state: Record, heard: Records, ages: Array, v: float, w: float
) -> tuple[float, float, int]:
    """Return the safe command nearest (v, w), whoever asked for it, and the `Reason` to differ."""
    robot, guard = settings.robot, state.safe.guard
    _gather_points(settings, state)
    _gather_turrets(settings, state, heard, ages)
    if _about_to_be_hit(settings, state):
        return 0.0, 0.0, Reason.MOVER.value
    wanted_v, wanted_w = v, w
    v, w, reason = _nearest_allowed(robot, guard, v, w)
    # Only the tail can hinder a turn, and driving on while turning draws it clear.
    if reason == Reason.OBSTACLE.value and 0 <= wanted_v < _EASING and abs(w) < 0.3 * abs(wanted_w):
        v, w, _ = _nearest_allowed(robot, guard, _EASING, wanted_w)
    # Change both wheels in step, so that the motion stays on the line to the safe command.
    change = abs(v - state.v) + abs(w - state.w) * robot.wheel_separation / 2
    share = min(robot.acceleration * settings.period / max(change, 1e-9), 1.0)
    v, w = state.v + share * (v - state.v), state.w + share * (w - state.w)
    step = robot.command_step
    # The base truncates, which would undo the steering; of the four nearest steps, take one.
    for option in range(4):
        steps_v, steps_w = math.trunc(v / step * 1.000001), math.trunc(w / step * 1.000001)
        steps_v += int(math.copysign(1.0, v)) * (option % 2)
        steps_w += int(math.copysign(1.0, w)) * (option // 2)
        safe_v, safe_w = steps_v * step * 1.000001, steps_w * step * 1.000001
        if _can_stop(settings, state, safe_v, safe_w):
            return safe_v, safe_w, reason
    return 0.0, 0.0, Reason.BRAKING.value
