"""Who leads. The first robot in the scenario's order that is there and able does.

Each takeover opens a new term. Where two leaders meet, the later term wins, and then the earlier
robot. One that returns follows until it has caught up, and only then takes the lead back.
"""

from covey.control.crew import has, put
from covey.control.formation import LINK_TIMEOUT
from covey.control.plane import norm
from covey.control.signals import NEVER
from covey.jit import Array, Record, Records, compiled

# Seconds without news of the leader before a successor steps in.
ELECTION = 1.5


@compiled
def _find_leg(settings: Record, state: Record) -> bool:
    """Move `state.leg` to the leader's waypoint, and return whether this robot's course has it."""
    anchor = state.anchor
    for turn in range(state.leg, state.leg + settings.legs):
        waypoint = settings.waypoints[turn % settings.legs]
        if waypoint[0] == anchor.goal_x and waypoint[1] == anchor.goal_y:
            state.leg = turn % settings.legs
            return True
    return bool(anchor.stamp == -NEVER)


@compiled
def _take_lead(settings: Record, state: Record) -> None:
    anchor, crew = state.anchor, state.crew
    # Without the leader's course, the fleet waits for a goal rather than follow an old one.
    state.manual = anchor.manual > 0 or not _find_leg(settings, state)
    state.driven = anchor.driven + anchor.age * (anchor.age < NEVER)
    known = anchor.stamp > -NEVER
    crew.clock = anchor.stamp + anchor.age - state.time if known else 0.0
    anchor.leader, state.leading = state.index, True
    # Word from the far end of a large fleet takes a while.
    grace = 2 * ELECTION + 0.06 * settings.robots
    for j in range(settings.robots):
        crew.due[j] = -NEVER if has(anchor.absent, j) else state.time + grace


@compiled
def hear_leader(settings: Record, state: Record, heard: Records, ages: Array) -> None:
    """Take the freshest news of the rightful leader, which may mean stepping down."""
    anchor, crew = state.anchor, state.crew
    anchor.age = min(anchor.age + state.dt, NEVER)
    crew.silence, crew.waited = min(crew.silence + state.dt, NEVER), crew.waited + state.dt
    for j in range(len(heard)):
        news = heard[j].anchor
        if not ages[j] < LINK_TIMEOUT or news.stamp == -NEVER:
            continue
        if not 0 <= news.leader < settings.robots:
            continue
        if news.term == anchor.term and news.leader == anchor.leader:
            # The leader's own word always counts, since a restart sets its clock back.
            newer = j == news.leader or news.stamp > anchor.stamp
            if state.leading or not (newer and news.age + ages[j] < anchor.age):
                continue
        elif (news.term, -news.leader) < (anchor.term, -anchor.leader):
            continue
        if news.stamp != anchor.stamp or news.leader != anchor.leader:
            crew.silence = crew.waited = ages[j]
        state.anchor = news
        anchor.age += ages[j]
        if anchor.leader == state.index:
            _take_lead(settings, state)
        elif state.leading:
            state.leading = state.manual = False


@compiled
def elect(settings: Record, state: Record, heard: Records, ages: Array) -> None:
    """As a follower, take over from a leader that has fallen silent, or that only stood in."""
    anchor, crew = state.anchor, state.crew
    on_course = _find_leg(settings, state)
    # Of the last two, the one that is left cannot be told from one that is cut off; it goes on.
    company = crew.alone < LINK_TIMEOUT or anchor.members == 2
    if not (state.may_move and company):
        crew.waited = 0.0
    elif crew.waited > ELECTION:
        for j in range(state.index):
            if ages[j] < LINK_TIMEOUT and heard[j].ready and crew.waited < 2 * ELECTION:
                return
        put(anchor.absent, int(anchor.leader), True)
        anchor.term += 1
        _take_lead(settings, state)
    elif state.index < anchor.leader and on_course and not anchor.manual:
        back = not has(anchor.absent, state.index) and crew.silence < LINK_TIMEOUT / 2
        behind = norm(state.x - anchor.x, state.y - anchor.y)
        if back and behind < norm(state.slot[0] - anchor.x, state.slot[1] - anchor.y) + 1.5:
            anchor.term += 1
            _take_lead(settings, state)
