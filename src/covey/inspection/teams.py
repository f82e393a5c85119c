"""Driving a batch of teams by any of the methods."""

from collections.abc import Callable

from covey.inspection.belief import Beliefs
from covey.inspection.next_best_view import NextBestView
from covey.inspection.observation import Observer
from covey.inspection.policy import TeamPolicy
from covey.inspection.sweep import Sweep
from covey.inspection.world import Worlds
from covey.jit import Array

Method = str | TeamPolicy


def driver(method: Method, worlds: Worlds, seed: int = 0) -> Callable[[], Array]:
    """Return a function to call once a step for the actions of `sweep`, `nbv` or a policy."""
    if isinstance(method, TeamPolicy):
        observer = Observer(worlds, method.header.messages, method.header.mapped)
        return lambda: method(observer.observe(), worlds.sites[0].flies)
    beliefs = Beliefs(worlds)
    return NextBestView(beliefs, seed).act if method == "nbv" else Sweep(beliefs).act


def run_for(method: Method, worlds: Worlds, steps: int, seed: int = 0) -> Worlds:
    """Drive for so many steps, and return the same worlds."""
    act = driver(method, worlds, seed)
    for _ in range(steps):
        worlds.step(act())
    return worlds
