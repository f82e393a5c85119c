"""A map_server map as one body. Whatever is not known to be free is solid, the outside too."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from PIL import Image
from pydantic import BeforeValidator, ConfigDict

from covey.errors import InputError
from covey.jit import Array
from covey.scenario.scenery import Body, Raster, Scenery, place
from covey.scenario.schema import Pose
from covey.scenario.yaml_file import Fraction, Positive, Section, read_model

MAX_CELLS = 64_000_000
MAX_EDGES = 2_000_000


class _MapFile(Section):
    model_config = ConfigDict(extra="ignore")  # as map_server does

    image: str
    resolution: Positive
    origin: Pose
    negate: bool
    occupied_thresh: Fraction
    free_thresh: Fraction
    mode: Annotated[
        Literal["trinary", "scale", "raw"], BeforeValidator(lambda mode: str(mode).lower())
    ] = "trinary"


def read_map(path: Path) -> Scenery:
    """Read the map whose YAML file is at `path`."""
    header = read_model(path, _MapFile)
    if header.free_thresh > header.occupied_thresh:
        raise InputError(f"{path}: free_thresh: should not exceed occupied_thresh")
    image_path = path.parent / header.image
    try:
        with Image.open(image_path) as image:
            if image.width * image.height > MAX_CELLS:
                raise Image.DecompressionBombError(f"more than {MAX_CELLS:,} cells")
            solid = ~_free(image, header)[::-1]
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: image: cannot read {image_path}: {cause}") from error
    if solid.all():
        raise InputError(f"{path}: image: no cell is free; check negate and free_thresh")
    padded = np.pad(solid, 1, constant_values=True)
    corners = np.concatenate([_borders(padded), _borders(padded.T)[:, [1, 0, 3, 2]]])
    if len(corners) > MAX_EDGES:
        raise InputError(f"{path}: image: its outlines have more than {MAX_EDGES:,} edges")
    ends = place(corners.reshape(-1, 2) * header.resolution, *header.origin).reshape(-1, 4)
    raster = Raster(solid, header.resolution, header.origin)
    return Scenery((Body(path.name, np.pad(ends, ((0, 0), (0, 1))), raster=raster),))


def _free(image: Image.Image, header: _MapFile) -> Array:
    opaque: Array | bool = True
    if image.mode.startswith("I"):
        shade = np.asarray(image) / 65535
    elif image.mode == "L" and not image.has_transparency_data:
        shade = np.asarray(image) / 255
    else:
        pixels = np.asarray(image.convert("RGBA"))
        opaque = pixels[..., 3] == 255
        # In trinary mode map_server averages opacity in with the colours.
        channels = 4 if image.has_transparency_data and header.mode == "trinary" else 3
        shade = pixels[..., :channels].mean(2) / 255
    free: Array
    if header.mode == "raw":
        free = np.rint(shade * 255) / 100 < header.free_thresh
    else:
        free = (shade if header.negate else 1 - shade) < header.free_thresh
    if header.mode == "scale":
        free &= opaque
    return free


def _borders(padded: Array) -> Array:
    """Return (n, 4) runs x0, y, x1, y along which a solid and a free row meet, in cells."""
    change = np.diff((padded[1:] != padded[:-1]).astype(np.int8), axis=1)
    (y, first), (_, last) = np.nonzero(change == 1), np.nonzero(change == -1)
    return np.column_stack([first, y, last, y]).astype(float)
