"""Any lidar's scan, as points in the shared frame and the nearest range in each degree."""

import math

from covey.control.observation import see
from covey.control.plane import box_offset, norm, rotate
from covey.jit import Array, Record, compiled, layout

BINS = 360
BIN = math.tau / BINS

SCAN = layout(
    time=float,
    x=float,  # of the lidar
    y=float,
    yaw=float,
    nearest=float,
    clearance=float,
    ranges=(float, BINS),  # 0 where nothing came back
    xs=(float, BINS),
    ys=(float, BINS),
)


@compiled
def take_scan(
    scan: Record, settings: Record, own: Record, ranges: Array, pose: tuple[float, float, float]
) -> None:
    """Fill `scan` from the newest beams. Binning by angle makes the number of beams irrelevant."""
    scan.time, scan.yaw = own.time - own.scan_age, pose[2]
    dx, dy = rotate(settings.robot.lidar_offset, 0.0, scan.yaw)
    scan.x, scan.y = pose[0] + dx, pose[1] + dy
    robot, scan.nearest, scan.clearance = settings.robot, settings.range_max, settings.range_max
    for k in range(BINS):
        scan.ranges[k] = 0.0
    cos, sin = math.cos(scan.yaw), math.sin(scan.yaw)
    for beam in range(own.beams):
        distance, angle = ranges[beam], own.angle_min + beam * own.angle_step
        if not 0.5 * settings.range_min < distance < math.inf:
            continue
        k = math.floor(angle / BIN + 0.5) % BINS
        if scan.ranges[k] == 0 or distance < scan.ranges[k]:
            x, y = rotate(distance, 0.0, angle)
            gap = box_offset(x + robot.lidar_offset, y, robot.back, robot.front, robot.wheel_side)
            scan.clearance = min(scan.clearance, norm(*gap))
            dx, dy = cos * x - sin * y, sin * x + cos * y
            scan.ranges[k], scan.xs[k], scan.ys[k] = distance, scan.x + dx, scan.y + dy
            scan.nearest = min(scan.nearest, distance)


@compiled
def observe_scan(observation: Array, scan: Record, x: float, y: float, yaw: float) -> None:
    """Add a scan's points to an observation, as a lidar now at (x, y, yaw) would see them."""
    for k in range(BINS):
        if scan.ranges[k] > 0:
            dx, dy = scan.xs[k] - x, scan.ys[k] - y
            see(observation, math.atan2(dy, dx) - yaw, norm(dx, dy))


@compiled
def sees_past(scan: Record, x: float, y: float, slack: float, range_max: float) -> int:
    """Return 2 if beams on both sides of a point went past it, 1 if none came back, else 0.

    No return is weak evidence, because a dropout looks the same as empty space.
    """
    distance = norm(x - scan.x, y - scan.y)
    before = math.floor((math.atan2(y - scan.y, x - scan.x) - scan.yaw) / BIN)
    returns = 0
    for side in range(2):
        for step in range(4):
            reading = scan.ranges[(before + 1 + step if side else before - step) % BINS]
            if reading > 0:
                if reading < distance + slack:
                    return 0
                returns += step < 2
                break
    return 2 if returns == 2 else int(distance < range_max - 0.2)
