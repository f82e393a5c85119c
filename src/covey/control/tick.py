"""One control step for a batch of robots. Every back end calls this and nothing else."""

import numpy as np

from covey.control.custom import apply_law
from covey.control.drive import within_limits
from covey.control.explore.explorer import explore, report
from covey.control.laws import follow_actor, head_for, hold_formation
from covey.control.leaderless.driver import hold_distances, look, prepare_view, steer_course
from covey.control.mission import ANCHOR_TIMEOUT
from covey.control.observation import begin
from covey.control.params import IEC, LEARNED, Params
from covey.control.plane import norm, rotate
from covey.control.safe.filter import make_safe
from covey.control.safe.navigator import announce, navigate, perceive
from covey.control.safe.sight import add_scan
from covey.control.scan import observe_scan
from covey.control.sensing import sense
from covey.control.signals import TRACE, Mode, Reason, Sensed
from covey.control.supervisor import supervise
from covey.jit import Array, Record, Records, compiled, records


def tick(params: Params, state: Records, sensed: Sensed) -> tuple[Records, Array, Records]:
    """Return the state (updated in place), commands (rows, 2) and a `TRACE` for each row.

    No row reads another row.
    """
    settings, heard, ages = params.settings, sensed.heard, sensed.ages
    explores, leaderless = settings["explores"][0], settings["law"][0] != IEC
    # Separate kernels, so that nothing is compiled that a mission does not use.
    sense(settings, state, *sensed)
    if params.safe:
        if leaderless:
            _look(settings, state, heard, ages)
        _perceive(settings, state, heard, ages)
        if explores:
            _explore(settings, state, heard, ages)
        _navigate(settings, state, heard, ages)
    else:
        _supervise(settings, state)
    if _observe(settings, state):
        rows = state["asks_actor"]
        state["action"][rows] = params.actor(state["observation"][rows])
    command, trace = np.zeros((len(state), 2)), records(len(state), TRACE)
    _drive(settings, state, heard, ages, command, trace)
    if leaderless:
        if params.imitator:
            state["wheels"] = params.imitator(np.ascontiguousarray(state["picture"]))
        _keep_distances(settings, state, command, trace)
    if params.law:
        apply_law(params.law, settings["robot"][0], state, sensed, command)
    return state, guard(params, state, sensed, command, trace), trace


def guard(params: Params, state: Records, sensed: Sensed, command: Array, trace: Records) -> Array:
    """Make `command` (rows, 2) safe, in place, whoever issued it. Nothing may change it after."""
    _hold(params.settings, state, command)
    if params.safe:
        _filter(params.settings, state, sensed.heard, sensed.ages, command, trace)
    trace["command"] = command
    return command


@compiled
def _supervise(all_settings: Records, states: Records) -> None:
    for row in range(len(states)):
        if states[row].reason == Reason.NONE:
            supervise(all_settings[0], states[row])


@compiled
def _look(all_settings: Records, states: Records, heard: Array, ages: Array) -> None:
    settings = all_settings[0]
    for row in range(len(states)):
        state = states[row]
        if state.estimating:
            steer_course(settings, state, heard[row], ages[row])
        if state.fresh_scan:
            add_scan(state.safe.sight, state.scan)
            look(settings, state)
        if settings.law == LEARNED:
            prepare_view(settings, state)


@compiled
def _keep_distances(
    all_settings: Records, states: Records, commands: Array, traces: Records
) -> None:
    for row in range(len(states)):
        v, w, traces[row].error = hold_distances(all_settings[0], states[row])
        if states[row].by_law and states[row].mode == Mode.FORMATION:
            commands[row, 0], commands[row, 1] = v, w


@compiled
def _perceive(all_settings: Records, states: Records, heard: Array, ages: Array) -> None:
    for row in range(len(states)):
        if states[row].fresh_scan:
            if all_settings[0].law == IEC:
                add_scan(states[row].safe.sight, states[row].scan)
            perceive(all_settings[0], states[row], heard[row], ages[row])


@compiled
def _explore(all_settings: Records, states: Records, heard: Array, ages: Array) -> None:
    for row in range(len(states)):
        explore(all_settings[0], states[row], heard[row], ages[row])


@compiled
def _navigate(all_settings: Records, states: Records, heard: Array, ages: Array) -> None:
    for row in range(len(states)):
        states[row].safe.navigating = states[row].reason == Reason.NONE
        if states[row].safe.navigating:
            navigate(all_settings[0], states[row], heard[row], ages[row])


@compiled
def _observe(all_settings: Records, states: Records) -> bool:
    """Prepare an observation for each row whose actor is due. Return whether any is."""
    settings, asked = all_settings[0], False
    for row in range(len(states)):
        state = states[row]
        was_avoiding, state.avoiding = state.avoiding, state.mode == Mode.AVOID
        due = state.time >= state.action_due or not was_avoiding
        state.asks_actor = state.avoiding and due
        if state.asks_actor:
            asked, state.action_due = True, state.time + settings.actor_period
            v, w = state.command_v, state.command_w
            if was_avoiding:
                v, w = within_limits(settings.robot, state.action[0], state.action[1])
            dx, dy = state.aim[0] - state.x, state.aim[1] - state.y
            begin(state.observation, dx, dy, state.yaw, max(v, 0.0), w)
            dx, dy = rotate(settings.robot.lidar_offset, 0.0, state.yaw)
            observe_scan(state.observation, state.scan, state.x + dx, state.y + dy, state.yaw)
    return asked


@compiled
def _drive(
    all_settings: Records,
    states: Records,
    heard: Array,
    ages: Array,
    commands: Array,
    traces: Records,
) -> None:
    settings = all_settings[0]
    for row in range(len(states)):
        state = states[row]
        v, w = 0.0, 0.0
        if state.mode == Mode.AVOID:
            v, w = follow_actor(settings, state)
        elif state.mode == Mode.TELEOP:
            v, w = state.teleop[0], state.teleop[1]
        elif state.mode == Mode.FORMATION and not (state.leading or state.roaming):
            v, w = hold_formation(settings, state, heard[row], ages[row])
        elif state.mode != Mode.WAIT and state.mode != Mode.BLOCKED:
            v, w = head_for(settings, state)
        commands[row, 0], commands[row, 1] = v, w
        _report(state, traces[row])


@compiled
def _hold(all_settings: Records, states: Records, commands: Array) -> None:
    """Stop robots that may not move. Keep commands finite and in range, as the base does not."""
    for row in range(len(states)):
        state = states[row]
        v, w = within_limits(all_settings[0].robot, commands[row, 0], commands[row, 1])
        if not (state.may_move and abs(v) + abs(w) < np.inf):
            v, w = 0.0, 0.0
        commands[row, 0], commands[row, 1] = state.command_v, state.command_w = v, w


@compiled
def _filter(
    all_settings: Records,
    states: Records,
    heard: Array,
    ages: Array,
    commands: Array,
    traces: Records,
) -> None:
    settings = all_settings[0]
    for row in range(len(states)):
        state = states[row]
        announce(state, traces[row].message)
        v, w = state.command_v, state.command_w
        if settings.use_filter and state.may_move:
            v, w, state.filtered = make_safe(settings, state, heard[row], ages[row], v, w)
        commands[row, 0], commands[row, 1] = state.command_v, state.command_w = v, w
        if state.filtered != Reason.NONE and state.mode != Mode.WAIT and state.mode != Mode.BLOCKED:
            traces[row].reason = state.filtered


@compiled
def _report(state: Record, trace: Record) -> None:
    trace.time, trace.clearance = state.time, state.scan.clearance
    trace.mode, trace.reason = state.mode, state.reason
    trace.error = norm(state.slot[0] - state.x, state.slot[1] - state.y)
    for axis in range(2):
        trace.slot[axis] = state.slot[axis]
        trace.disturbance[axis] = state.disturbance_estimate[axis]
    message = trace.message
    message.x, message.y, message.yaw = state.x, state.y, state.yaw
    vx, vy = rotate(state.v, 0.0, state.yaw)
    message.vx, message.vy = vx + trace.disturbance[0], vy + trace.disturbance[1]
    message.anchor = state.anchor
    message.holding = state.estimating and state.crew.silence < ANCHOR_TIMEOUT
    message.place, message.hops, message.ready = state.place, state.crew.hops, state.may_move
    for word in range(len(message.present)):
        message.present[word] = state.crew.present[word]
    report(state.explorer, message)
    message.error_x, message.error_y = state.x - state.slot[0], state.y - state.slot[1]
