"""A site: its arena, its structures and its team, from a file or drawn at random."""

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, model_validator

from covey.assets import find
from covey.errors import InputError
from covey.inspection import surfaces
from covey.inspection.geometry import build_tree, cast, nearest
from covey.jit import Array, Records
from covey.scenario.schema import VERSION, Version, numbers
from covey.scenario.yaml_file import NonNegative, Number, Positive, Section, Whole, read_model

RADIUS, CAMERA_HEIGHT, LOWEST_FLIGHT, STEP = 0.25, 0.3, 0.5, 0.5
# In this many steps the tuned next-best-view planner covers as much as the paper's did.
HORIZON = 72
MAX_CELLS, MAX_TRIANGLES, MAX_MESH_BYTES = 20_000, 2_000_000, 200_000_000
# Sites for training have seeds from here up, which --seed cannot reach.
FIRST_TRAINING_SEED = 2**32

_Side = Annotated[Number, Field(ge=2, le=60)]
_Point = Annotated[tuple[Number, Number, Number], numbers("x", "y", "z", optional=1)]


class Structure(Section):
    """A box, cylinder, sphere or mesh. `at` is the middle of its base, or a mesh's origin."""

    box: (
        Annotated[tuple[Positive, Positive, Positive], numbers("length", "width", "height")] | None
    ) = None
    cylinder: Annotated[tuple[Positive, Positive], numbers("radius", "height")] | None = None
    sphere: Positive | None = None
    mesh: str | None = None
    at: _Point = (0.0, 0.0, 0.0)
    yaw: Number = 0.0
    scale: Positive = 1.0
    up: Literal["z", "y"] = "z"

    @model_validator(mode="after")
    def _one_kind(self) -> "Structure":
        if sum(kind is not None for kind in (self.box, self.cylinder, self.sphere, self.mesh)) != 1:
            raise ValueError("give one of box, cylinder, sphere and mesh")
        if self.mesh is None and (self.scale != 1 or self.up != "z"):
            raise ValueError("scale and up are for a mesh")
        return self


class Team(Section):
    """How many of each kind there are. They start in the corners, or at `starts`, wheeled first."""

    wheeled: Annotated[Whole, Field(ge=0, le=16)] = 2
    flying: Annotated[Whole, Field(ge=0, le=16)] = 2
    starts: tuple[Annotated[tuple[Number, Number], numbers("x", "y")], ...] | None = None

    @model_validator(mode="after")
    def _complete(self) -> "Team":
        if not self.wheeled + self.flying:
            raise ValueError("needs at least one robot")
        if self.starts is not None and len(self.starts) != self.wheeled + self.flying:
            raise ValueError("starts: give one for each robot")
        return self


class SiteFile(Section):
    """A site, as written. Its arena reaches from the origin to `size`."""

    version: Version = VERSION
    size: Annotated[tuple[_Side, _Side, _Side], numbers("x", "y", "height")] = (8.0, 8.0, 4.0)
    structures: Annotated[tuple[Structure, ...], Field(min_length=1, max_length=1000)]
    team: Team = Field(default_factory=Team)
    timeout: Annotated[NonNegative, Field(ge=STEP, le=7200)] = 1800.0


@dataclass(frozen=True)
class Site:
    """Ready to simulate. `starts` is (robots, 4): x, y, z and yaw."""

    name: str
    size: Array
    nodes: Records
    triangles: Array
    cells: Array
    starts: Array
    flies: Array
    steps: int

    @property
    def names(self) -> list[str]:
        """Each robot's."""
        wheeled = int((~self.flies).sum())
        return [
            f"quadcopter_{k - wheeled}" if f else f"wheeled_{k}" for k, f in enumerate(self.flies)
        ]


def _mesh(structure: Structure, folder: Path) -> Any:
    import trimesh

    if structure.sphere:
        return trimesh.creation.icosphere(3, structure.sphere).apply_translation(
            (0, 0, structure.sphere)
        )
    path = folder / str(structure.mesh)
    try:
        if path.suffix.lower() not in (".stl", ".obj"):
            raise ValueError("expected an .stl or .obj")
        if path.stat().st_size > MAX_MESH_BYTES:
            raise ValueError(f"larger than the limit of {MAX_MESH_BYTES // 10**6} MB")
        mesh = trimesh.load_scene(path, skip_materials=True).to_mesh()
        if not (0 < len(mesh.faces) <= MAX_TRIANGLES and mesh.area > 0):
            raise ValueError(f"should have 1 to {MAX_TRIANGLES:,} faces")
    except (OSError, ValueError, IndexError, KeyError, ImportError) as error:
        raise InputError(f"mesh: {path}: {getattr(error, 'strerror', None) or error}") from error
    if mesh.is_watertight and mesh.volume < 0:
        mesh.invert()
    upright = trimesh.transformations.rotation_matrix(
        math.pi / 2 * (structure.up == "y"), (1, 0, 0)
    )
    turned = trimesh.transformations.rotation_matrix(structure.yaw, (0, 0, 1))
    return mesh.apply_scale(structure.scale).apply_transform(turned @ upright)


def _surface(structure: Structure, size: Array, folder: Path) -> surfaces.Surface:
    sides = structure.box or structure.cylinder
    mesh = None if sides else _mesh(structure, folder).apply_translation(structure.at)
    if (widest := max(sides or mesh.extents)) > 2 * size.max():  # type: ignore[union-attr]
        raise InputError(f"is {widest:.4g} m across, far more than size; is it in millimetres?")
    if mesh is not None and mesh.area > 2 * MAX_CELLS * surfaces.CELL**2:
        raise InputError(f"has more than the limit of {MAX_CELLS:,} cells")
    if structure.box:
        return surfaces.box(*structure.at, *structure.box, structure.yaw)
    return (
        surfaces.cylinder(*structure.at, *structure.cylinder)
        if structure.cylinder
        else surfaces.from_mesh(mesh)
    )


def _starts(team: Team, size: Array) -> tuple[Array, Array]:
    flies = np.arange(team.wheeled + team.flying) >= team.wheeled
    turns = np.concatenate([np.arange(team.wheeled), np.arange(team.flying)])
    # Each kind takes opposite corners first, and then lines up along the edge.
    corners = np.where(
        flies[:, None],
        np.array([(1, 0), (0, 1), (0, 0), (1, 1)])[turns % 4],
        np.array([(0, 0), (1, 1), (1, 0), (0, 1)])[turns % 4],
    )
    inset = np.column_stack([0.4 + 0.8 * (turns // 4), np.full(len(turns), 0.4)])
    places = np.array(team.starts) if team.starts else np.where(corners, size[:2] - inset, inset)
    way = size[:2] / 2 - places
    return np.column_stack(
        [places, np.where(flies, 1.0, CAMERA_HEIGHT), np.arctan2(way[:, 1], way[:, 0])]
    ), flies


def build_site(file: SiteFile, name: str, folder: Path = Path()) -> Site:
    """Work out and check a site, whose meshes are in `folder`."""
    size, parts = np.array(file.size), []
    for k, structure in enumerate(file.structures):
        try:
            parts.append(part := _surface(structure, size, folder))
            low, high = part.triangles.min((0, 1)), part.triangles.max((0, 1))
            if (low[:2] < -1e-6).any() or (high > size + 1e-6).any():
                raise InputError(
                    f"spans {low.round(2)} to {high.round(2)}, beyond the arena's size"
                )
            if sum(len(part.cells) for part in parts) > MAX_CELLS:
                raise InputError(f"the site has more than the limit of {MAX_CELLS:,} cells")
        except InputError as error:
            raise InputError(f"structures[{k}]: {error}") from error
    triangles, cells = (np.concatenate(column) for column in zip(*parts, strict=True))
    if not (cells := cells[cells[:, 2] > 0]).size:
        raise InputError("structures: nothing is above the ground")
    site = Site(
        name,
        size,
        *build_tree(triangles),
        cells,
        *_starts(file.team, size),
        round(file.timeout / STEP),
    )
    _check_starts(site)
    return site


def _check_starts(site: Site) -> None:
    for k, (x, y, z, _) in enumerate(site.starts.tolist()):
        others = np.linalg.norm(site.starts[:k, :3] - (x, y, z), axis=1).min(initial=1)
        roof = cast(site.nodes, site.triangles, (x, y, z), (0.0, 0.0, 1.0), 1e3)
        # From inside a structure, the surface overhead faces away.
        overhead = site.cells[np.linalg.norm(site.cells[:, :3] - (x, y, z + roof), axis=1).argmin()]
        inside = roof < 1e3 and overhead[5] > -0.1
        near = (
            nearest(site.nodes, site.triangles, (x, y, z), 1.0)[0] < RADIUS + 0.05
            or others < 2 * RADIUS + 0.1
        )
        if inside or near or not (min(x, y) >= 0 and x <= site.size[0] and y <= site.size[1]):
            raise InputError(f"team.starts: {site.names[k]} has no room at ({x:g}, {y:g})")


def load_site(name: str | Path) -> Site:
    """Read a site: a path, or a shipped one's name."""
    path = find("sites", name)
    file = read_model(path, SiteFile)
    try:
        return build_site(file, path.stem, path.parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


@lru_cache(maxsize=1100)
def random_site(seed: int) -> Site:
    """Draw the number and sizes of structures geometrically, and positions and shapes normally."""
    import shapely

    random = np.random.default_rng([seed, 13])
    count = 1 + min(random.geometric(0.45), 3)
    placed: list[tuple[Structure, Any]] = []
    for attempt in range(1, 10**6):
        length, width, height = (0.75 + 0.25 * random.geometric(0.3, 3)).clip(max=2.5).tolist()
        (x, y), roundness, yaw = (
            random.normal(4, 2, 2).tolist(),
            random.normal(),
            random.normal(0, 0.4),
        )
        kind: dict[str, Any] = (
            {"cylinder": (length / 2, height)}
            if roundness > 0.6
            else {"box": (length, width, height)}
        )
        structure = Structure(at=(x, y, 0), yaw=yaw, **kind)
        outline = shapely.multipoints(
            _surface(structure, np.full(3, 8.0), Path()).triangles[:, 0, :2]
        ).convex_hull
        if shapely.box(0.9, 0.9, 7.1, 7.1).contains(outline) and all(
            outline.distance(o) >= 1 for _, o in placed
        ):
            placed.append((structure, outline))
        if len(placed) == count:
            break
        placed = placed if attempt % 40 else []
    file = SiteFile(structures=tuple(structure for structure, _ in placed), timeout=HORIZON * STEP)
    return build_site(file, f"random-{seed}")
