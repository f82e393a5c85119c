"""What goes into a tick and what comes out, one record a robot."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from covey.jit import Array, Records, layout, records

# Seconds of its course that a robot announces.
HORIZON = 7

# Stands for a time too long ago to matter, in messages, which hold only finite numbers.
NEVER = 1e9
# The priority of a robot that cannot make way.
IMMOBILE = -1e6
# One bit a robot, 32 to a value.
MASK = (float, 8)
TILE_SIDE = 16


class Mode(IntEnum):
    """Who is driving."""

    WAIT = 0
    FORMATION = 1
    AVOID = 2
    DIRECT = 3  # straight along the route: its last step, or where the actor got nowhere
    YIELD = 4
    BLOCKED = 5
    TELEOP = 6
    LOST = 7  # only in recordings: it has no power, or its controller has died


class Reason(IntEnum):
    """Why a robot is not doing what its law asked."""

    NONE = 0
    NO_SCAN = 1
    NO_POSE = 2
    NO_LEADER = 3
    OBSTACLE = 4
    TEAMMATE = 5
    MOVER = 6
    BRAKING = 7
    RIGHT_OF_WAY = 8
    STRAGGLER = 9
    SLOT_MOVED = 10
    IN_FILE = 11
    NO_ROUTE = 12
    NO_ROOM = 13
    STUCK = 14
    NOT_STARTED = 15
    STOPPED = 16
    NO_NEIGHBOUR = 17
    NO_WATCHDOG = 18
    NO_BASE = 19
    NAME_TAKEN = 20
    SECOND_PUBLISHER = 21
    OTHER_SCENARIO = 22
    LOW_BATTERY = 23
    NO_TORQUE = 24


# The leader's state as the sender last knew it. Passing it on reaches robots out of earshot.
ANCHOR = layout(
    stamp=float,  # on the first leader's clock, and only ever compared with other such stamps
    age=float,
    x=float,
    y=float,
    vx=float,
    vy=float,
    heading=float,  # how far the shape is turned
    turning=float,
    ahead_x=float,  # how far it expects to go in the next few seconds
    ahead_y=float,
    shape=float,  # its place in `SHAPES`
    spacing=float,
    finished=float,
    leader=float,
    term=float,  # how often the lead has changed hands
    goal_x=float,  # its waypoint
    goal_y=float,
    manual=float,
    driven=float,
    members=float,
    absent=MASK,
    spoiled=MASK,  # slots that are left empty
)

# A square of the chart that an exploring fleet shares.
TILE = layout(number=float, cells=(float, TILE_SIDE**2 // 8))

# What a robot tells its teammates. Only floats, so that it travels as one flat array.
MESSAGE = layout(
    x=float,
    y=float,
    yaw=float,
    vx=float,
    vy=float,
    error_x=float,  # xi_i: its position less its slot
    error_y=float,
    holding=float,  # whether its neighbours' laws should follow it
    lag=float,
    filing=float,
    priority=float,
    course=(float, (HORIZON, 2)),  # where it will be, from where it is, a second apart
    anchor=ANCHOR,
    place=float,  # its slot
    hops=float,
    present=MASK,
    seeking=float,  # whether it is bound for the frontier at `errand`
    errand=(float, 2),
    busy=float,
    tile=TILE,
    ready=float,  # whether it could move
    scenario=float,  # these three are the interlock's: a fingerprint,
    stop=float,  # the stop order that holds the sender, if any,
    launched=float,  # and whether its fleet has set off
)

# A robot's own sensors and orders. Times are on its own clock, and ages count from arrival.
OWN = layout(
    time=float,
    pose=(float, 3),
    pose_age=float,
    exact=bool,  # whether the pose is from a source that does not drift
    scans=int,  # how many have arrived
    scan_age=float,
    scan_pose=(float, 3),  # the robot's pose when the scan was taken
    angle_min=float,
    angle_step=float,
    beams=int,
    hold=int,  # a `Reason` from outside the tick to stand still
    teleop=(float, 2),  # an operator's command to the leader
    teleop_age=float,
    shape=int,  # an operator's choice, which only the leader reads
    spacing=float,
)

# What a robot did in a tick, for monitors. Only floats, like a message.
TRACE = layout(
    time=float,
    mode=float,
    reason=float,
    command=(float, 2),
    slot=(float, 2),
    error=float,  # from the slot, as the robot believes
    disturbance=(float, 2),
    clearance=float,  # from the footprint to the newest scan
    message=MESSAGE,
)


class Sensed(NamedTuple):
    """Each row is one robot's own view."""

    own: Records  # (rows,) of OWN
    ranges: Array  # (rows, at least own.beams), float32; 0, NaN and inf all mean no return
    heard: Records  # (rows, robots) of MESSAGE: the last from each teammate
    ages: Array  # (rows, robots); inf if never heard


def nothing_sensed(rows: int, robots: int, beams: int) -> Sensed:
    """Return the view of robots that have had no message of any kind."""
    own = records(rows, OWN)
    own["pose_age"] = own["scan_age"] = own["teleop_age"] = np.inf
    ranges = np.zeros((rows, beams), np.float32)
    return Sensed(own, ranges, records((rows, robots), MESSAGE), np.full((rows, robots), np.inf))


def as_floats(signals: Records) -> Array:
    """Return a view of `MESSAGE` or `TRACE` records with one more axis, of their values."""
    floats: Array = signals.view((np.float64, (signals.itemsize // 8,)))
    return floats
