"""A user's own formation law, in place of covey's."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from covey.control.formation import LINK_TIMEOUT, steer
from covey.control.signals import Mode, Sensed
from covey.jit import Array, Record, Records


class Situation(NamedTuple):
    """What one follower knows. Vectors are (x, y) in the shared frame."""

    index: int  # type: ignore[assignment]
    time: float
    position: Array
    yaw: float
    slot: Array
    slot_velocity: Array
    disturbance: Array  # the IEC estimate
    teammates: Array  # (robots, 2): as last reported, and NaN for those not heard lately


# Returns the velocity (x, y) that the follower should have.
FormationLaw = Callable[[Situation], Array]


def apply_law(
    law: FormationLaw, robot: Record, states: Records, sensed: Sensed, commands: Array
) -> None:
    """Replace the command of each follower that is holding its slot."""
    for row in np.flatnonzero((states["mode"] == Mode.FORMATION) & (states["place"] > 0)):
        state, heard = states[row], sensed.heard[row]
        if state["roaming"]:
            continue
        others = np.column_stack([heard["x"], heard["y"]])
        others[~(sensed.ages[row] < LINK_TIMEOUT)] = np.nan
        vectors = (state[key].copy() for key in ("slot", "target_velocity", "disturbance_estimate"))
        index, time, x, y, yaw = state[["index", "time", "x", "y", "yaw"]].tolist()
        vx, vy = law(
            Situation(
                index,
                time,
                np.array([x, y]),
                yaw,
                next(vectors),
                next(vectors),
                next(vectors),
                others,
            )
        )
        commands[row] = steer(robot, yaw, float(vx), float(vy), False)
