"""The first part of a tick: pose, scan, role in the fleet, and whether the robot may move."""

from covey.control.correction import corrected, predict
from covey.control.crew import assign_places, call_roll, vouch
from covey.control.drive import respond
from covey.control.estimator import estimate
from covey.control.mission import ANCHOR_TIMEOUT, follow, lead, take_teleop
from covey.control.params import IEC
from covey.control.plane import clamp, rotate
from covey.control.scan import take_scan
from covey.control.signals import Mode, Reason
from covey.control.succession import ELECTION, elect, hear_leader
from covey.jit import Array, Record, Records, compiled

# A robot stops when its newest scan or pose is this old.
SCAN_TIMEOUT = 0.6
POSE_TIMEOUT = 0.3


@compiled
def _track_motion(settings: Record, state: Record, own: Record) -> None:
    """Follow the wheels and the estimator through the time since the last tick."""
    elapsed, pose = own.time - state.time, corrected(state.correction, own.pose)
    state.time, state.dt = own.time, clamp(elapsed, 0.0, 1.0)
    v, w = respond(settings.robot, state.v, state.w, state.command_v, state.command_w, state.dt)
    applied = rotate((state.v + v) / 2, 0.0, state.yaw + (state.w + w) * state.dt / 4)
    # After a stall an Euler step would be unstable, so the estimate restarts from the pose.
    # It also rests while the robot is held, when it may be carried or its frame corrected.
    steady = state.may_move and own.pose_age < POSE_TIMEOUT and elapsed * settings.gamma < 2
    for axis in range(2):
        if steady:
            state.position_estimate[axis], state.disturbance_estimate[axis] = estimate(
                state.position_estimate[axis],
                state.disturbance_estimate[axis],
                state.y if axis else state.x,
                applied[axis],
                settings.gamma,
                settings.iota,
                state.dt,
            )
            # Wheels that are stalled or lifted must not wind it up.
            limit = settings.robot.max_speed / 2
            state.disturbance_estimate[axis] = clamp(
                state.disturbance_estimate[axis], -limit, limit
            )
        else:
            state.position_estimate[axis], state.disturbance_estimate[axis] = pose[axis], 0.0
    state.estimating = own.pose_age < POSE_TIMEOUT
    state.x, state.y, state.yaw, state.v, state.w = pose[0], pose[1], pose[2], v, w
    state.drifts = settings.use_correction and not own.exact
    if state.drifts and state.estimating:
        predict(state)


@compiled
def _take_role(settings: Record, state: Record, own: Record, heard: Records, ages: Array) -> None:
    """Settle who leads and who has which slot, and set the robot's target."""
    hear_leader(settings, state, heard, ages)
    vouch(state, heard, ages)
    if not state.leading:
        elect(settings, state, heard, ages)
    take_teleop(state, own)
    if state.leading:
        call_roll(settings, state, heard, ages)
    assign_places(settings, state)
    if not state.leading:
        follow(settings, state)
    elif state.estimating:
        lead(settings, state, own, heard, ages)


@compiled
def sense(
    all_settings: Records, states: Records, owns: Records, ranges: Array, heard: Array, ages: Array
) -> None:
    """Bring each row's state up to date from its `Sensed`."""
    settings = all_settings[0]
    for row in range(len(states)):
        state, own = states[row], owns[row]
        _track_motion(settings, state, own)
        state.fresh_scan = own.scans != state.scans and state.estimating
        if state.fresh_scan:
            state.scans, state.action_due = own.scans, state.time
            take_scan(
                state.scan, settings, own, ranges[row], corrected(state.correction, own.scan_pose)
            )
        state.may_move = state.estimating and own.scan_age < SCAN_TIMEOUT and not own.hold
        if settings.law == IEC:
            _take_role(settings, state, own, heard[row], ages[row])
        else:
            state.crew.silence = 0.0
            take_teleop(state, own)
        state.reason = Reason.NONE
        if not state.estimating:
            state.reason = Reason.NO_POSE
        elif not own.scan_age < SCAN_TIMEOUT:
            state.reason = Reason.NO_SCAN
        elif own.hold:
            state.reason = own.hold
        elif state.crew.met and state.crew.alone > ELECTION and state.anchor.members > 2:
            state.reason = Reason.NO_NEIGHBOUR
        elif state.crew.silence > ANCHOR_TIMEOUT and not state.manual:
            state.reason = Reason.NO_LEADER
        if state.reason != Reason.NONE:
            state.mode = Mode.WAIT
