"""What a robot carries from one tick to the next."""

from collections.abc import Sequence

import numpy as np

from covey.control.correction import CORRECTION
from covey.control.crew import CREW
from covey.control.explore.explorer import EXPLORER
from covey.control.leaderless.picture import GLIMPSE, VIEW
from covey.control.leaderless.tracks import TRACKS
from covey.control.observation import SIZE
from covey.control.safe.navigator import SAFE
from covey.control.scan import SCAN
from covey.control.signals import ANCHOR, NEVER
from covey.jit import Records, layout, records

STATE = layout(
    index=int,  # in the fleet
    leading=bool,
    roaming=bool,  # whether a follower has left its slot to explore, or is on its way back
    place=int,  # its slot; the leader has 0
    crew=CREW,
    drifts=bool,  # whether its pose needs the correction
    correction=CORRECTION,
    time=float,
    dt=float,
    x=float,
    y=float,
    yaw=float,
    v=float,  # what the wheels are doing, worked out from the commands they were given
    w=float,
    command_v=float,
    command_w=float,
    mode=int,
    reason=int,
    filtered=int,  # why the filter last changed a command
    scans=int,
    fresh_scan=bool,
    scan=SCAN,
    may_move=bool,  # whether pose and scan are fresh, and nothing holds the robot
    estimating=bool,
    position_estimate=(float, 2),
    disturbance_estimate=(float, 2),
    anchor=ANCHOR,
    leg=int,
    manual=bool,  # whether an operator has taken the leader off its course
    teleop=(float, 2),
    slot=(float, 2),
    target=(float, 2),  # where it is going: a waypoint, its slot, or a place instead of that
    target_velocity=(float, 2),
    aim=(float, 2),  # the actor's goal
    pace=float,  # the speed that the robot should not exceed
    observation=(np.float32, SIZE),
    reverse=bool,  # whether it may back up to its aim
    avoiding=bool,
    asks_actor=bool,
    action=(float, 2),
    action_due=float,
    driven=float,  # seconds of a commanded velocity so far
    speed=float,  # commanded
    heading=float,
    by_law=bool,  # whether a leaderless law drives in open space
    tracks=TRACKS,
    glimpse=GLIMPSE,
    picture=VIEW,
    wheels=(float, 2),  # the learned law's answer
    safe=SAFE,
    explorer=EXPLORER,
)


def initial_state(indices: Sequence[int]) -> Records:
    """Return a `STATE` for each row, given which robot of the fleet it is."""
    state = records(len(indices), STATE)
    state["index"] = state["place"] = indices
    state["leading"] = state["index"] == 0
    state["crew"]["silence"] = NEVER
    # A robot is put at its start by hand.
    state["correction"]["doubt"] = np.diag([0.03, 0.03, 0.02]) ** 2
    state["time"] = -np.inf
    state["anchor"]["age"] = NEVER
    state["anchor"]["stamp"] = -NEVER
    return state
