"""Builds the world of a scenario. Only simulators call this."""

import math

import numpy as np

from covey.errors import InputError
from covey.scenario.fleet import Scenario
from covey.scenario.scenery import Body, Scenery, obstacle_body


def placed_bodies(scenario: Scenario, seed: int) -> list[Body]:
    """Return the generated obstacles and the inline ones."""
    world, bodies = scenario.file.world, []
    if world.generate:
        from covey.scenario.generators import generate

        family, own_seed = world.generate.family, world.generate.seed
        generated = generate(family, seed if own_seed is None else own_seed)
        bodies += [obstacle_body(f"{family}[{k}]", item) for k, item in enumerate(generated)]
    return bodies + [obstacle_body(f"obstacles[{k}]", o) for k, o in enumerate(world.obstacles)]


def build_world(scenario: Scenario, seed: int) -> Scenery:
    """Return the file's bodies and the placed ones together."""
    stored = stored_scenery(scenario)
    bodies = [*stored.bodies, *placed_bodies(scenario, seed)]
    starts = scenario.starts[:, :2]
    # Only a map encloses more than its own outline does.
    for body in (body for body in bodies if body.raster or body.spans(starts[:, 0])):
        for k in (body.distances(starts) == 0).nonzero()[0]:
            raise InputError(f"{scenario.path}: robots[{k}].start: inside {body.name}")
    return Scenery(tuple(bodies), stored.notes)


def is_cramped(scenario: Scenario, scenery: Scenery) -> bool:
    """Return whether any robot starts within its own length of something."""
    starts, robot = scenario.starts[:, :2], scenario.robot
    sweep = math.hypot(max(-robot["back"], robot["front"]), robot["wheel_side"])
    apart = np.linalg.norm(starts[:, None] - starts, axis=2)[np.triu_indices(len(starts), 1)]
    near = (body for body in scenery.bodies if body.spans(starts[:, :1] + [-sweep, sweep]))
    return bool((apart <= 2 * sweep).any() or any(b.distances(starts).min() <= sweep for b in near))


def stored_scenery(scenario: Scenario) -> Scenery:
    """Return what `world.file` holds."""
    world, folder = scenario.file.world, scenario.path.parent
    if world.file is None:
        return Scenery()
    path = folder / world.file
    try:
        if path.suffix.lower() in (".yaml", ".yml"):
            from covey.scenario.map_file import read_map

            return read_map(path)
        if path.suffix.lower() in (".world", ".sdf"):
            from covey.scenario.sdf_file import read_sdf

            folders = [folder / entry for entry in world.model_paths]
            return read_sdf(path, float(scenario.robot["lidar_height"]), folders, world.skip)
        raise InputError(f"{path}: expected a map's .yaml, or a .world or .sdf")
    except InputError as error:
        raise InputError(f"{scenario.path}: world.file: {error}") from error
