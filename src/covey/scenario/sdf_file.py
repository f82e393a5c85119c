"""An SDF world or model, cut at the height of the lidar."""

import copy
import os
import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from covey.errors import InputError
from covey.jit import Array
from covey.scenario.scenery import Body, Scenery
from covey.scenario.sdf_poses import numbers, own_pose, pose_in
from covey.scenario.sections import cut_box, cut_cylinder, cut_mesh, cut_sphere, load_mesh

MAX_INCLUDES = 10_000
MAX_DEPTH = 32
MAX_BYTES = 64_000_000

# Stock worlds fetch these two from elsewhere, and neither is an obstacle.
GROUND_OR_SUN = re.compile(r"/(ground[_ ]plane|ground%20plane|sun)/?$", re.IGNORECASE)
_SEARCH_VARIABLES = ("GZ_SIM_RESOURCE_PATH", "GAZEBO_MODEL_PATH", "SDF_PATH")
# Heights, as shares of the lidar's, at which a shape too low to be seen is looked for.
_LOW_CUTS = (0.15, 0.4, 0.7)


def search_folders(path: Path, folders: Sequence[Path]) -> list[Path]:
    """Return where the file `path` finds `model://`: `folders`, nearby, then Gazebo's paths."""
    inherited = [os.environ.get(variable, "") for variable in _SEARCH_VARIABLES]
    above = path.resolve().parent.parent
    search = [*folders, path.parent, path.parent / "models", above / "models", above]
    return search + [
        Path(entry) for paths in inherited for entry in paths.split(os.pathsep) if entry
    ]


def read_sdf(path: Path, height: float, folders: Sequence[Path], skip: Sequence[str]) -> Scenery:
    """Cut the collision shapes in `path`, leaving out those whose name or URI holds a `skip`."""
    reader = _Reader(height, search_folders(path, folders), skip)
    root = reader.parse(path)
    scope = root.find("world") if root.find("world") is not None else root
    assert scope is not None
    reader.expand(scope, path, 0)
    reader.walk(scope, np.eye(4), "", scope.find("state"))
    if reader.problems:
        problems = "; ".join(dict.fromkeys(reader.problems))
        raise InputError(
            f"{path}: {problems}. Add folders to world.model_paths, or name in world.skip "
            "what may be left out"
        )
    return Scenery(tuple(reader.bodies), tuple(dict.fromkeys(reader.notes)))


class _Reader:
    def __init__(self, height: float, search: list[Path], skip: Sequence[str]) -> None:
        self.bodies: list[Body] = []
        self.notes: list[str] = []
        self.problems: list[str] = []
        self._height, self._search, self._skip = height, search, skip
        self._includes = 0
        self._sources: dict[Element, Path] = {}
        self._mesh = cache(load_mesh)
        self.parse = cache(parse_sdf)

    def expand(self, scope: Element, source: Path, depth: int) -> None:
        """Replace every `<include>` under `scope` by the model that it names."""
        if depth > MAX_DEPTH:
            raise InputError(
                f"{source}: models nest deeper than {MAX_DEPTH}, or include themselves"
            )
        self._sources[scope] = source
        for position, child in enumerate(scope):
            if child.tag == "model":
                self.expand(child, source, depth + 1)
            elif child.tag == "include":
                uri = child.findtext("uri", "").strip()
                if GROUND_OR_SUN.search(uri) or self._skipped(uri, child.findtext("name", "")):
                    continue
                try:
                    scope[position] = self._included(child, self._locate(uri, source), depth)
                except ValueError as error:
                    self.problems.append(f"<include>: {error}")

    def _included(self, include: Element, path: Path, depth: int) -> Element:
        self._includes += 1
        if self._includes > MAX_INCLUDES:
            raise InputError(f"{path}: more than {MAX_INCLUDES:,} includes")
        if path.is_dir():
            config = path / "model.config"
            files = self.parse(config, "model").findall("sdf") if config.is_file() else []
            path /= (files[-1].text or "").strip() if files else "model.sdf"
        root = self.parse(path)
        model = copy.deepcopy(next(iter(root.findall("model") + root.findall("light")), None))
        if model is None:
            raise ValueError(f"{path} holds no <model>")
        if include.find("placement_frame") is not None:
            raise ValueError(f"{path}: <placement_frame> is not supported")
        model.set("name", include.findtext("name", model.get("name", "")).strip())
        if (pose := include.find("pose")) is not None:
            model[:] = [pose, *(child for child in model if child.tag != "pose")]
        model.extend(include.findall("plugin"))
        self.expand(model, path, depth + 1)
        return model

    def walk(self, scope: Element, pose: Array, prefix: str, saved: Element | None) -> None:
        """Cut everything in a world or model at `pose`. `saved` is its part of `<state>`."""
        moved = {} if saved is None else {m.get("name"): m for m in saved.findall("model")}
        for child in scope:
            if child.tag not in ("model", "link", "actor", "population"):
                continue
            name = prefix + child.get("name", child.tag)
            if self._skipped(name):
                continue
            try:
                if child.tag == "model":
                    self._model(scope, child, pose, name, moved.get(child.get("name")))
                elif child.tag == "link":
                    self._link(scope, child, pose, name)
                else:
                    raise ValueError(f"<{child.tag}> is not supported")
            except ValueError as error:
                self.problems.append(f"{name}: {error}")

    def _model(
        self, scope: Element, model: Element, pose: Array, name: str, saved: Element | None
    ) -> None:
        if model.get("placement_frame"):
            raise ValueError("placement_frame is not supported")
        pose = pose @ pose_in(scope, model)
        # Gazebo saves a model that was dragged or resized in <state>, in the world's frame.
        if saved is not None and saved.find("pose") is not None:
            pose = own_pose(saved)
        if saved is not None and (numbers(saved, "scale", (1, 1, 1)) != 1).any():
            raise ValueError("<scale> in <state> is not supported")
        if model.find("plugin") is not None:
            self.notes.append(f"{name}: its plugin is not run, so it stands still")
        self.walk(model, pose, name + "::", saved)

    def _link(self, model: Element, link: Element, pose: Array, name: str) -> None:
        if link.find("collision") is None and link.find("visual") is not None:
            self.notes.append(f"{name}: left out, as it has no collision shape")
        for collision in link.findall("collision"):
            label = f"{name}::{collision.get('name', '')}"
            shape = collision.find("geometry/*")
            if shape is None or self._skipped(label, shape.findtext("uri", "").strip()):
                continue
            placed = pose @ pose_in(model, collision, link.get("name", ""))
            cut = self._cutter(label, shape, placed, self._sources[model])
            self.bodies += (found := cut(self._height))
            if not found and any(cut(share * self._height) for share in _LOW_CUTS):
                self.notes.append(f"{label}: left out, as it lies below the lidar")

    def _cutter(
        self, name: str, shape: Element, pose: Array, source: Path
    ) -> Callable[[float], list[Body]]:
        def size(tag: str, count: int) -> Array:
            values = numbers(shape, tag, (1,) * count)
            if (values <= 0).any():
                raise ValueError(f"<{tag}> should be positive")
            return values

        if shape.tag == "box":
            return partial(cut_box, name, size("size", 3), pose)
        if shape.tag == "cylinder":
            return partial(cut_cylinder, name, size("radius", 1)[0], size("length", 1)[0], pose)
        if shape.tag == "sphere":
            return partial(cut_sphere, name, size("radius", 1)[0], pose)
        if shape.tag == "mesh" and shape.find("submesh") is None:
            path = self._locate(shape.findtext("uri", "").strip(), source)
            try:
                mesh = self._mesh(path)
            except Exception as error:  # each mesh format's reader fails in its own way
                raise ValueError(f"cannot read {path}: {error}") from error
            scale = np.diag([*numbers(shape, "scale", (1, 1, 1)), 1])
            return partial(cut_mesh, name, mesh, pose @ scale)
        if shape.tag == "plane":
            normal = pose[:3, :3] @ numbers(shape, "normal", (0, 0, 1))
            if np.hypot(*normal[:2]) > 1e-6:
                raise ValueError("a <plane> that is not level is not supported")
        elif shape.tag != "empty":
            raise ValueError(
                f"<{'submesh' if shape.tag == 'mesh' else shape.tag}> is not supported"
            )
        return lambda _height: []

    def _locate(self, uri: str, source: Path) -> Path:
        scheme, _, rest = uri.rpartition("://")
        if scheme in ("model", "package"):
            options = [folder / rest.lstrip("/") for folder in self._search]
        elif scheme in ("", "file") and rest:
            options = [folder / rest for folder in (source.parent, *self._search)]
        else:
            raise ValueError(f"cannot find {uri!r}, as nothing is downloaded")
        for option in options:
            if os.path.exists(option):  # noqa: PTH110 (a name too long is just not there)
                return option
        raise ValueError(f"cannot find {uri!r}")

    def _skipped(self, *labels: str) -> bool:
        for label in labels:
            if any(word in label for word in self._skip):
                self.notes.append(f"{label}: left out by world.skip")
                return True
        return False


def parse_sdf(path: Path, tag: str = "sdf") -> Element:
    """Return the root of an XML file, which should be a `tag`."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB")
        root = ElementTree.fromstring(path.read_bytes().lstrip())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not XML: {error}") from error
    if root.tag != tag:
        raise InputError(f"{path}: the root element is <{root.tag}>, not <{tag}>")
    return root
