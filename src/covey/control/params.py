"""What a controller knows before it starts: its fleet and mission, never the world."""

from collections.abc import Callable
from typing import NamedTuple

from covey.control.custom import FormationLaw
from covey.control.drive import ROBOT
from covey.control.policy import Actor
from covey.jit import Array, Records, layout

STACKS = ("safe", "paper")
LAWS = ("iec", "distance", "learned")
IEC, DISTANCE, LEARNED = range(3)
MAX_ROBOTS = 256
MAX_WAYPOINTS = 10_000

SETTINGS = layout(
    robot=ROBOT,
    use_filter=bool,
    use_memory=bool,
    use_actor=bool,
    use_estimator=bool,
    use_correction=bool,
    period=float,
    actor_period=float,
    range_min=float,
    range_max=float,
    avoid_within=float,
    k=float,
    gamma=float,
    iota=float,
    w_bar=float,
    cruise=float,
    tolerance=float,
    robots=int,
    offsets=(float, (MAX_ROBOTS, 2)),
    linked=("u1", (MAX_ROBOTS, MAX_ROBOTS)),
    law=int,
    gain=float,  # the distance law's K
    plain=bool,  # whether the learned law takes the paper's image
    starts=(float, (MAX_ROBOTS, 3)),
    keyframes=int,
    velocities=(float, (MAX_WAYPOINTS, 3)),  # time, speed and heading
    circle=float,  # the spacing, if the shape is a circle
    ticks_per_message=int,
    relays=bool,  # whether some robots hear each other only through others
    explores=bool,
    splits=bool,
    returns=bool,  # to the only waypoint, after exploring
    bounds=(float, 4),
    chart=(float, 2),  # its corner
    turns=bool,  # whether the shape turns with the route
    legs=int,
    waypoints=(float, (MAX_WAYPOINTS, 2)),
    headings=(float, MAX_WAYPOINTS),  # how far the shape is turned on the way to each waypoint
)


class Params(NamedTuple):
    """The same for every row of a batch."""

    settings: Records  # (1,) of SETTINGS
    actor: Actor
    safe: bool
    imitator: Callable[[Records], Array] | None = None  # from views to wheel speeds
    law: FormationLaw | None = None
