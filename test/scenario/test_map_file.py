import math

import numpy as np
import pytest
from PIL import Image
from support import SHARED, needs_shared

from covey.errors import InputError
from covey.scenario.map_file import read_map

# As in an image, the top row is the greatest y. 205 is unknown.
PIXELS = np.array([[254, 254, 0], [254, 205, 254]], np.uint8)
SOLID = [[False, True, False], [False, False, True]]


def read(folder, picture=None, name="map.pgm", **keys):
    (picture or Image.fromarray(PIXELS)).save(folder / name)
    header = {"image": name, "resolution": 0.5, "origin": [1, 2, 0], "negate": 0}
    header |= {"occupied_thresh": 0.65, "free_thresh": 0.196} | keys
    (folder / "map.yaml").write_text("".join(f"{k}: {v}\n" for k, v in header.items()))
    return read_map(folder / "map.yaml").bodies[0]


def test_occupied_unknown_and_outside_are_solid(tmp_path):
    body = read(tmp_path)
    points = np.array([[1.25, 2.25], [1.75, 2.25], [2.25, 2.75], [1.75, 2.9], [0, 0]])
    assert body.distances(points) == pytest.approx([0.25, 0, 0, 0.1, 0])


def test_a_rotated_origin(tmp_path):
    body = read(tmp_path, origin=[1, 2, math.pi / 2])
    assert body.distances(np.array([[0.75, 2.25], [0.75, 2.75]])) == pytest.approx([0.25, 0])


@pytest.mark.parametrize(
    ("picture", "name", "keys"),
    [
        (Image.fromarray(PIXELS).convert("RGB"), "map.png", {}),
        (Image.fromarray(PIXELS.astype(np.uint16) * 257), "map.pgm", {}),
        (Image.fromarray(255 - PIXELS), "map.pgm", {"negate": "true"}),
        (Image.fromarray(PIXELS).convert("LA"), "map.png", {"mode": "Scale"}),
        (Image.fromarray(np.uint8([[0, 0, 100], [0, 255, 0]])), "map.pgm", {"mode": "raw"}),
    ],
)
def test_every_form_gives_the_same_cells(tmp_path, picture, name, keys):
    assert read(tmp_path, picture, name, **keys).raster.solid.tolist() == SOLID


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"image": "gone.pgm"}, "image: cannot read .*gone.pgm: No such file"),
        ({"image": "map.yaml"}, "image: cannot read"),
        ({"resolution": "0,05"}, "resolution: .*write decimals with a point"),
        ({"origin": [0, 0]}, r"origin: should be \[x, y, yaw\]"),
        ({"free_thresh": 0}, "image: no cell is free"),
    ],
)
def test_a_bad_map_names_the_key(tmp_path, keys, message):
    with pytest.raises(InputError, match="map.yaml: " + message):
        read(tmp_path, **keys)


@needs_shared
def test_a_nav2_maps_outline_agrees_with_its_cells():
    body = read_map(SHARED / "data/maps/depot.yaml").bodies[0]
    cells = np.random.default_rng(0).integers(0, body.raster.solid.shape, (400, 2))
    inside = body.distances((cells[:, ::-1] + 0.5) * 0.05) == 0
    assert inside.any()
    assert (inside == body.raster.solid[tuple(cells.T)]).all()
