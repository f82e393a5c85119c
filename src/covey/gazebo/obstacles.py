"""Obstacles in SDF. One that moves or appears rides on sliding joints, which the referee sets."""

import math
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from covey.gazebo.elements import add, add_inertia, add_ros_plugin, add_solid, add_system
from covey.output import write_whole
from covey.scenario.scenery import Body

HEIGHT = 0.5
# An obstacle that has yet to appear hangs this high, out of sight and reach.
LIFT = 0.4
_GREY, _ORANGE = (0.42, 0.47, 0.52), (0.9, 0.62, 0.0)


def _shape(body: Body) -> tuple[dict[str, Any], tuple[float, ...]]:
    """Return the geometry and pose of an inline circle or box."""
    corners, radius = body.edges[:, :2], body.edges[0, 4]
    x, y = corners.mean(0)
    if radius:
        return {"cylinder": {"radius": radius, "length": HEIGHT}}, (x, y, HEIGHT / 2, 0, 0, 0)
    along, across = corners[0] - corners[1], corners[1] - corners[2]
    size = (math.hypot(*along), math.hypot(*across), HEIGHT)
    return {"box": {"size": size}}, (x, y, HEIGHT / 2, 0, 0, math.atan2(along[1], along[0]))


def add_fixed(world: Element, bodies: list[Body], folder: Path) -> None:
    """Add all fixed obstacles as one model. A map's walls become a mesh in `folder`."""
    link = add(
        add(world, "model", {"name": "covey_obstacles"}, static=True), "link", {"name": "all"}
    )
    for k, body in enumerate(bodies):
        if body.raster:
            _write_walls(body, folder / "walls.stl")
            add_solid(link, "walls", {"mesh": {"uri": "walls.stl"}}, (0,) * 6, _GREY)
        else:
            add_solid(link, f"obstacle_{k}", *_shape(body), _GREY)


def _write_walls(body: Body, path: Path) -> None:
    import trimesh

    ends = body.edges[:, :4].reshape(-1, 2)
    vertices = np.vstack([np.column_stack([ends, np.full(len(ends), z)]) for z in (0, HEIGHT)])
    a, top = np.arange(0, len(ends), 2), len(ends)
    faces = np.vstack(
        [np.column_stack(f) for f in ((a, a + 1, a + top), (a + 1, a + top + 1, a + top))]
    )
    # Both windings, since a lidar sees only the front of a face.
    mesh = trimesh.Trimesh(vertices, np.vstack([faces, faces[:, ::-1]]), process=False)
    write_whole(path, trimesh.exchange.stl.export_stl(mesh))


def joints_of(body: Body) -> list[str]:
    """Return the names of a changing obstacle's joints."""
    return ["slide"] * bool(body.speed and any(body.travel)) + ["drop"] * bool(body.appears_within)


def add_changing(world: Element, name: str, body: Body, classic: bool) -> None:
    """Add an obstacle that shuttles, appears, or both. Each joint is at zero to begin with."""
    joints = joints_of(body)
    # Just clear of the floor, which would otherwise drag on it.
    lift = 0.005 + LIFT * bool(body.appears_within)
    model = add(world, "model", {"name": name}, static=not joints, pose=(0, 0, lift, 0, 0, 0))
    parent, link = "world", None
    for joint in joints:
        link = add(model, "link", {"name": f"{joint}_link"}, gravity=False)
        add_inertia(link, 100.0, 0.5)
        direction = (
            (*(np.array(body.travel) / math.hypot(*body.travel)), 0)
            if joint == "slide"
            else (0, 0, -1)
        )
        axis = {"xyz": direction, "limit": {"lower": -1, "upper": 1e7, "effort": 1e7}}
        add(
            model,
            "joint",
            {"name": joint, "type": "prismatic"},
            parent=parent,
            child=f"{joint}_link",
            axis=axis,
        )
        parent = f"{joint}_link"
        if not classic:
            speed = 1.2 * body.speed if joint == "slide" else 20.0
            add_system(
                model,
                "JointPositionController",
                joint_name=joint,
                topic=f"/{name}/{joint}",
                use_velocity_commands=True,
                cmd_max=speed,
                cmd_min=-speed,
            )
    if classic and joints:
        add_ros_plugin(model, "joint_pose_trajectory", name, "", update_rate=100)
    link = add(model, "link", {"name": "link"}) if link is None else link
    add_solid(link, "solid", *_shape(body), _ORANGE)
