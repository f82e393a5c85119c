"""Inputs of any size, which nothing was tuned to."""

import json
import math
from pathlib import Path

import numpy as np
from PIL import Image

from covey.control.shapes import shape_offsets


def write_map(folder: Path, times: int) -> Path:
    """Write a hall of 30 x 20 m, `times` over in area, with a pillar every 4 m."""
    shape = round(400 * times**0.5), round(600 * times**0.5)
    rows, columns = np.indices(shape)
    pillars = np.hypot((rows + 15) % 80 - 40, (columns + 25) % 80 - 40) < 5
    Image.fromarray(np.where(pillars, 0, 254).astype(np.uint8)[::-1]).save(
        folder / f"hall{times}.pgm"
    )
    keys = {"image": f"hall{times}.pgm", "resolution": 0.05, "origin": [-8.5, -10, 0], "negate": 0}
    (folder / f"hall{times}.yaml").write_text(
        json.dumps(keys | {"occupied_thresh": 0.65, "free_thresh": 0.2})
    )
    return folder / f"hall{times}.yaml"


def write_sdf(folder: Path, models: int) -> Path:
    """Write a world of boxes."""
    box = "<geometry><box><size>.4 .4 1</size></box></geometry>"
    box = f"<link name='l'><collision name='c'>{box}</collision></link>"
    text = "".join(
        f"<model name='m{k}'><pose>{3 + k // 30} {k % 30} .5 0 0 {k}</pose>{box}</model>"
        for k in range(models)
    )
    (folder / "boxes.sdf").write_text(f"<sdf version='1.7'><world name='w'>{text}</world></sdf>")
    return folder / "boxes.sdf"


def offices(seed: int) -> list[dict[str, list[float]]]:
    """Return the walls of 6 x 4 rooms, each 6 x 5.5 m. Doors form a tree, with some loops."""
    random, size, walls = np.random.default_rng(seed), np.array([6, 5.5]), []
    for room in np.ndindex(7, 5):
        inner = [axis for axis in (0, 1) if room[axis] > 0 and room[0] < 6 and room[1] < 4]
        doors = inner if random.random() < 0.2 else random.permutation(inner)[:1]
        for axis in (0, 1):
            if room[1 - axis] == (4, 6)[axis]:
                continue
            length = size[1 - axis]
            door = random.uniform(0.5, length - 1.5)
            for start, end in ((0, door), (door + 1, length)) if axis in doors else ((0, length),):
                centre = room * size + np.roll([0, (start + end) / 2], axis)
                walls.append({"box": [*centre, *np.roll([0.12, end - start], axis)]})
    return walls


def write_scenario(
    folder: Path, robots: int = 4, posts: int = 20, area: int = 0, laps: int = 1
) -> Path:
    """Write a square that drives 12 m, `laps` times, among posts that are 2.3 m apart."""
    slots, side = shape_offsets("square", robots, 1.25).tolist(), math.ceil(posts**0.5)
    circles = [
        [2 + 2.3 * (k // side), 2.3 * (k % side - 0.7 * side) + 0.4 * (k // side), 0.15]
        for k in range(posts)
    ]
    waypoints = [[12 * (1 - lap % 2), 0] for lap in range(laps)]
    ends = np.array(slots) + waypoints[-1]
    obstacles = [{"circle": c} for c in circles if np.linalg.norm(ends - c[:2], axis=1).min() > 0.7]
    content = {
        "robots": [{"name": f"tb3_{k}", "start": [*slot, 0]} for k, slot in enumerate(slots)],
        "mission": {"waypoints": waypoints, "timeout": 240 * laps},
        "world": {"file": write_map(folder, area).name} if area else {"obstacles": obstacles},
    }
    path = folder / f"s-{robots}-{posts}-{area}-{laps}.yaml"
    path.write_text(json.dumps(content))
    return path
