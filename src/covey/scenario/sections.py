"""Cutting solids with a horizontal plane."""

from pathlib import Path
from typing import Any

import numpy as np

from covey.jit import Array
from covey.scenario.scenery import Body, box_edges, circle_edges, path_edges

_UPRIGHT = 1 - 1e-6


def cut_box(name: str, size: Array, pose: Array, height: float) -> list[Body]:
    """Cut a box whose centre has the 4 x 4 `pose`."""
    if abs(pose[2, 2]) < _UPRIGHT:
        return cut_mesh(name, _trimesh().creation.box(size), pose, height)
    if abs(pose[2, 3] - height) > size[2] / 2:
        return []
    yaw = float(np.arctan2(pose[1, 0], pose[0, 0]))
    return [Body(name, box_edges(pose[0, 3], pose[1, 3], size[0], size[1], yaw))]


def cut_cylinder(name: str, radius: float, length: float, pose: Array, height: float) -> list[Body]:
    """Cut a cylinder that lies along the z axis of `pose`."""
    if abs(pose[2, 2]) < _UPRIGHT:
        return cut_mesh(name, _trimesh().creation.cylinder(radius, length, 64), pose, height)
    if abs(pose[2, 3] - height) > length / 2:
        return []
    return [Body(name, circle_edges(pose[0, 3], pose[1, 3], radius))]


def cut_sphere(name: str, radius: float, pose: Array, height: float) -> list[Body]:
    """Cut a sphere."""
    square = radius**2 - (pose[2, 3] - height) ** 2
    return [Body(name, circle_edges(pose[0, 3], pose[1, 3], square**0.5))] if square > 0 else []


def cut_mesh(name: str, mesh: Any, pose: Array, height: float) -> list[Body]:
    """Cut a `trimesh.Trimesh`: one body for its closed outlines, and one for any open ones."""
    import shapely

    placed = mesh.copy().apply_transform(pose)
    lines = _trimesh().intersections.mesh_plane(placed, (0, 0, 1), (0, 0, height))
    if len(lines) == 0:
        return []
    noded = shapely.union_all(shapely.linestrings(lines[..., :2]), grid_size=1e-6)
    area = shapely.build_area(noded)
    rings = shapely.get_rings(shapely.get_parts(area))
    loose = shapely.get_parts(shapely.line_merge(noded - area.buffer(1e-5)))
    return [
        Body(name, np.concatenate([_edges(line.simplify(1e-5)) for line in outlines]), closed)
        for outlines, closed in ((rings, True), (loose, False))
        if len(outlines)
    ]


def load_mesh(path: Path) -> Any:
    """Read a mesh as Gazebo does: in COLLADA's `unit`, and without regard to its `up_axis`."""
    scene = _trimesh().load_scene(path, skip_materials=True)
    mesh = scene.to_mesh()
    if len(mesh.faces) == 0:
        raise ValueError("it has no faces")
    if path.suffix.lower() == ".dae" and scene.units:
        mesh.apply_scale(_trimesh().units.unit_conversion(scene.units, "meters"))
    return mesh


def _edges(line: Any) -> Array:
    return path_edges(np.array(line.coords))


def _trimesh() -> Any:
    # Slow to import, and most worlds have only upright boxes and cylinders.
    import trimesh

    return trimesh
