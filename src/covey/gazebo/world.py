"""A scenario as an SDF world. Nothing in it is downloaded."""

import os
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

from covey.gazebo.elements import add, add_solid, add_system, document
from covey.gazebo.obstacles import add_changing, add_fixed, joints_of
from covey.gazebo.robot import Flavour, add_robot
from covey.output import write_whole
from covey.scenario.fleet import Scenario
from covey.scenario.scenery import Body
from covey.scenario.sdf_file import GROUND_OR_SUN, parse_sdf, search_folders
from covey.scenario.world import placed_bodies, stored_scenery

STEP = 0.005
_SYSTEMS = ("Physics", "UserCommands", "SceneBroadcaster", "Contact", "Sensors")


@dataclass(frozen=True)
class WorldFile:
    """A written world, and what a server needs to know to load it."""

    path: Path
    name: str
    step: float
    folders: list[Path]

    def environment(self) -> dict[str, str]:
        """Return the variables that let either Gazebo find the world's models, offline."""
        paths = os.pathsep.join(str(folder.resolve()) for folder in self.folders)
        return {
            "GZ_SIM_RESOURCE_PATH": paths,
            "GAZEBO_MODEL_PATH": paths,
            "GAZEBO_MODEL_DATABASE_URI": "",
        }


def changing_obstacles(bodies: list[Body] | tuple[Body, ...]) -> dict[str, Body]:
    """Return the obstacles that move or appear, by the names of their models."""
    changing = [body for body in bodies if body.speed or body.appears_within]
    return {f"covey_obstacle_{k}": body for k, body in enumerate(changing)}


def obstacle_joints(scenario: Scenario, seed: int) -> list[str]:
    """Return the topics that set the obstacles' joints."""
    changing = changing_obstacles(placed_bodies(scenario, seed))
    return [f"/{name}/{joint}" for name, body in changing.items() for joint in joints_of(body)]


def write_world(
    scenario: Scenario, seed: int, speed: float, flavour: Flavour, path: Path
) -> WorldFile:
    """Write the world and the fleet to `path`, to run at up to `speed` times real time."""
    folders, bodies, file = [path.parent], placed_bodies(scenario, seed), scenario.file.world.file
    root = Element("sdf", version="1.7")
    source = scenario.path.parent / file if file else None
    if source and source.suffix.lower() in (".world", ".sdf"):
        paths = [scenario.path.parent / entry for entry in scenario.file.world.model_paths]
        folders += search_folders(source, paths)
        root = _users_world(source, scenario.file.world.skip)
    else:
        add(root, "world", {"name": "covey"})
        bodies += stored_scenery(scenario).bodies
    world = root.find("world")
    assert world is not None
    step = _furnish(world, speed, flavour)
    add_fixed(world, [b for b in bodies if not (b.speed or b.appears_within)], path.parent)
    for name, body in changing_obstacles(bodies).items():
        add_changing(world, name, body, flavour.classic)
    for member in scenario.file.robots:
        add_robot(world, member.name, scenario.robot, scenario.file.lidar, member.start, flavour)
    write_whole(path, document(root))
    return WorldFile(path, world.get("name", "default"), step, folders)


def _users_world(source: Path, skip: tuple[str, ...]) -> Element:
    """Return a user's file as a world, without the includes that it would download or skip."""
    root = parse_sdf(source)
    if root.find("world") is None:
        models, root[:] = list(root), []
        add(root, "world", {"name": "covey"}).extend(models)
    for parent in root.iter():
        for include in parent.findall("include"):
            uri = include.findtext("uri", "").strip()
            if GROUND_OR_SUN.search(uri) or any(word in uri for word in skip):
                parent.remove(include)
    return root


def _furnish(world: Element, speed: float, flavour: Flavour) -> float:
    """Add what a world lacks of physics, systems, light and floor. Return its time step."""
    physics = world.find("physics")
    if physics is None:
        physics = add(world, "physics", {"name": "covey", "type": "ode"}, max_step_size=STEP)
    step = float(physics.findtext("max_step_size") or 0.001)
    for tag, value in (("real_time_factor", speed), ("real_time_update_rate", speed / step)):
        physics[:] = [child for child in physics if child.tag != tag]
        add(physics, tag).text = f"{value:g}"
    present = {plugin.get("name", "").rpartition("::")[2] for plugin in world.findall("plugin")}
    for system in () if flavour.classic else _SYSTEMS:
        if system not in present:
            add_system(world, system, **{"render_engine": "ogre2"} if system == "Sensors" else {})
    if world.find("light") is None:
        sun = {"name": "sun", "type": "directional"}
        add(world, "light", sun, diffuse=(0.9, 0.9, 0.9, 1), direction=(-0.4, 0.3, -0.9))
    if world.find("model/link/collision/geometry/plane") is None:
        link = add(
            add(world, "model", {"name": "covey_floor"}, static=True), "link", {"name": "floor"}
        )
        plane = {"plane": {"normal": (0, 0, 1), "size": (500, 500)}}
        add_solid(link, "floor", plane, (0,) * 6, (0.85, 0.85, 0.85))
    return step
