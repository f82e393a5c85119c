"""A scenario's formation, as offsets and a graph."""

from itertools import combinations

import numpy as np

from covey.control.graph import adjacency, named_edges, unreached
from covey.control.shapes import DEFAULT_SPACING, shape_offsets
from covey.errors import InputError, suggest
from covey.jit import Array
from covey.scenario.rigid import check_rigid, nearest_rigid, realise
from covey.scenario.scenery import place
from covey.scenario.schema import ScenarioFile


def shape_of(
    file: ScenarioFile, names: tuple[str, ...], starts: Array, heading: float
) -> tuple[Array, Array]:
    """Return the offsets (robots, 2) before turning, and the adjacency matrix."""
    formation, key = file.formation, "formation.distances"
    distances = {}
    for a, b, length in formation.distances or ():
        first, second = sorted((index_of(a, names, key), index_of(b, names, key)))
        if first == second or (first, second) in distances:
            raise InputError(f"{key}: {a} and {b}: give each pair of two robots once")
        distances[first, second] = length
    unshaped = not (formation.shape or formation.offsets or distances)
    if formation.law == "learned" and len(names) != 3:
        raise InputError(f"formation.law: learned holds three robots, not {len(names)}")
    if unshaped and (formation.spacing or formation.law == "learned"):
        distances = dict.fromkeys(
            combinations(range(len(names)), 2), formation.spacing or DEFAULT_SPACING
        )
    if distances:
        offsets = place(realise(names, starts[:, :2], distances), 0, 0, -heading)
        linked = adjacency([*distances], len(names))
    else:
        offsets, key = _offsets(file, starts, heading), "formation.graph"
        linked = _graph(file, names, offsets)
    if formation.law != "iec" and len(names) > 1:
        check_rigid(names, offsets, linked, key)
    return offsets, linked


def index_of(name: str, names: tuple[str, ...], key: str) -> int:
    """Return a robot's place in the fleet. Errors name `key`."""
    if name not in names:
        raise InputError(f"{key}: no robot is named {name!r}; {suggest(name, [*names])}")
    return names.index(name)


def _offsets(file: ScenarioFile, starts: Array, heading: float) -> Array:
    formation = file.formation
    if formation.shape:
        return shape_offsets(formation.shape, len(starts), formation.spacing or DEFAULT_SPACING)
    if formation.offsets is None:
        return place(starts[:, :2] - starts[0, :2], 0, 0, -heading)
    if len(formation.offsets) != len(starts):
        raise InputError(
            f"formation.offsets: {len(formation.offsets)} offsets for {len(starts)} robots; "
            "give one each, the leader's [0, 0] first"
        )
    if any(formation.offsets[0]):
        raise InputError("formation.offsets[0]: offsets are from the leader, so its own is [0, 0]")
    return np.array(formation.offsets)


def _graph(file: ScenarioFile, names: tuple[str, ...], offsets: Array) -> Array:
    graph, key = file.formation.graph, "formation.graph"
    if graph is None and file.formation.law != "iec":
        edges = nearest_rigid(offsets)
    elif graph is None or isinstance(graph, str):
        edges = named_edges(graph or "star", len(names))
    else:
        edges = [(index_of(a, names, key), index_of(b, names, key)) for a, b in graph]
    for i, j in edges:
        if i == j:
            raise InputError(f"{key}: {names[i]} is linked to itself")
    linked = adjacency(edges, len(names))
    if cut_off := ", ".join(names[k] for k in unreached(linked)):
        raise InputError(f"{key}: no path joins {cut_off} to the leader (Assumption 1)")
    return linked
