"""Who is still in the fleet, and which slot each robot has.

Each robot passes toward the leader a mask of those it can vouch for. The leader sends back a mask
of the absent, from which everyone works out the same slots. Masks have a fixed size.
"""

import numpy as np

from covey.control.formation import LINK_TIMEOUT
from covey.control.params import MAX_ROBOTS
from covey.control.plane import norm
from covey.control.shapes import slot_offset
from covey.control.signals import MASK
from covey.jit import Array, Record, Records, compiled, layout

# A robot that nobody has vouched for in this long is absent.
_MISSED = 2.5
# A slot in which the mission would end is given up if a lost robot stands this near it.
_SPOILED = 0.7

CREW = layout(
    hops=int,  # from the leader, by radio
    present=MASK,
    met=bool,  # whether it has ever heard a teammate
    alone=float,  # seconds since it last did
    silence=float,  # seconds since there was news of the leader
    waited=float,  # the same, counting only while it could take over
    clock=float,  # the fleet's time less its own, while it leads
    due=(float, MAX_ROBOTS),  # when each robot will be missed; zero if it was never found
    places=("i2", MAX_ROBOTS),
    placed=(float, 2 * MASK[1] + 1),  # what `places` was worked out from
)


@compiled
def has(mask: Array, k: int) -> bool:
    """Return whether bit `k` of a `MASK` is set."""
    return bool(int(mask[k // 32]) >> k % 32 & 1)


@compiled
def put(mask: Array, k: int, value: bool) -> None:
    """Set or clear bit `k` of a `MASK`."""
    mask[k // 32] = int(mask[k // 32]) & ~(1 << k % 32) | value << k % 32


@compiled
def vouch(state: Record, heard: Records, ages: Array) -> None:
    """Count hops to the leader, and gather who is known to be there from those farther away."""
    crew, hops = state.crew, MAX_ROBOTS
    crew.alone += state.dt
    for word in range(len(crew.present)):
        crew.present[word] = 0
    # One that is back but cannot move yet, as after a restart, must not be waited for.
    put(
        crew.present,
        state.index,
        state.may_move or (crew.met and not has(state.anchor.absent, state.index)),
    )
    for j in range(len(heard)):
        if ages[j] < LINK_TIMEOUT:
            crew.met, crew.alone = True, min(crew.alone, ages[j])
            put(crew.present, j, has(heard[j].present, j))
            hops = min(hops, int(heard[j].hops) + 1)
            for word in range(len(crew.present) * (heard[j].hops > crew.hops)):
                crew.present[word] = int(crew.present[word]) | int(heard[j].present[word])
    crew.hops = 0 if state.leading else hops


@compiled
def call_roll(settings: Record, state: Record, heard: Records, ages: Array) -> None:
    """As the leader, say who is absent, and which slots they stand in the way of.

    A leader that hears nobody may be the lost one, and misses nobody unless it had only one.
    """
    crew, anchor = state.crew, state.anchor
    trusted = crew.alone < LINK_TIMEOUT or anchor.members <= 2
    goal, heading = settings.waypoints[settings.legs - 1], settings.headings[settings.legs - 1]
    anchor.members = 0
    for word in range(len(anchor.spoiled)):
        anchor.spoiled[word] = 0
    for j in range(settings.robots):
        if has(crew.present, j):
            crew.due[j] = state.time + _MISSED - LINK_TIMEOUT
        elif crew.due[j] and not trusted and not has(anchor.absent, j):
            crew.due[j] = state.time + _MISSED
        absent = crew.due[j] != 0 and state.time > crew.due[j]
        put(anchor.absent, j, absent)
        anchor.members += not absent
    for j in range(settings.robots):
        if has(anchor.absent, j) and ages[j] < np.inf:
            nearest, least = 0, _SPOILED
            for place in range(1, settings.robots):
                dx, dy = slot_offset(settings, anchor, place, heading)
                apart = norm(goal[0] + dx - heard[j].x, goal[1] + dy - heard[j].y)
                if apart < least:
                    nearest, least = place, apart
            put(anchor.spoiled, nearest, nearest > 0)


@compiled
def _has_changed(crew: Record, anchor: Record) -> bool:
    words, changed = len(anchor.absent), crew.placed[-1] != anchor.leader + 1
    crew.placed[-1] = anchor.leader + 1
    for k in range(words):
        changed |= crew.placed[k] != anchor.absent[k] or crew.placed[words + k] != anchor.spoiled[k]
        crew.placed[k], crew.placed[words + k] = anchor.absent[k], anchor.spoiled[k]
    return bool(changed)


@compiled
def assign_places(settings: Record, state: Record) -> None:
    """Fill the first slots. Robots keep their own if they can, and the last move into the gaps.

    An absent robot that can still hear gets one of the slots that are left.
    """
    crew, anchor, count = state.crew, state.anchor, settings.robots
    if _has_changed(crew, anchor):
        wanted, vacant = -1, np.zeros(count, np.int8)
        for j in range(count):
            wanted += not has(anchor.absent, j)
        for place in range(1, count):
            used = wanted > 0 and not has(anchor.spoiled, place)
            vacant[place], wanted = 2 if used else 1, wanted - used
        for j in range(count):
            crew.places[j] = 0 if j == anchor.leader else -1
            if vacant[j] == 2 and crew.places[j] < 0 and not has(anchor.absent, j):
                crew.places[j], vacant[j] = j, 0
        for turn in range(2 * count):
            j = turn % count
            if crew.places[j] < 0 and (turn >= count or not has(anchor.absent, j)):
                best = 0
                for place in range(count):
                    best = place if vacant[place] > vacant[best] else best
                crew.places[j], vacant[best] = best, 0
    state.place = crew.places[state.index]
