"""One whole inspection, and what it leaves: coverage, misses, tracks and a replay."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from covey.inspection.geometry import apart, at, nearest
from covey.inspection.site import CAMERA_HEIGHT, LOWEST_FLIGHT, RADIUS, STEP, Site
from covey.inspection.teams import Method, driver
from covey.inspection.world import HALF_VIEW, Worlds, can_inspect
from covey.jit import Array, Records, compiled
from covey.output import write_whole
from covey.report.html import write_page
from covey.scenario.schema import VERSION

_GRID = 0.25
_DRAWN_TRIANGLES, _DRAWN_STEPS = 60_000, 1500


def inspectable(site: Site) -> Array:
    """Return which cells show from anywhere that some robot of the team can get to."""
    possible = np.zeros(len(site.cells), bool)
    for flies in set(site.flies.tolist()):
        heights = (
            np.arange(LOWEST_FLIGHT, site.size[2] + 1e-9, _GRID)
            if flies
            else np.array([CAMERA_HEIGHT])
        )
        starts = site.starts[site.flies == flies, :3]
        _look_from_everywhere(
            site.nodes, site.triangles, site.cells, site.size, heights, starts, flies, possible
        )
    return possible


@compiled
def _look_from_everywhere(
    nodes: Records,
    triangles: Array,
    cells: Array,
    size: Array,
    heights: Array,
    starts: Array,
    flies: bool,
    possible: Array,
) -> None:
    reach, shape = (
        3.5 if flies else 2.0,
        (int(size[0] / _GRID) + 1, int(size[1] / _GRID) + 1, len(heights)),
    )
    state = np.zeros(shape, np.int8)  # 1 if reached, -1 if there is no room
    waiting = [
        (round(s[0] / _GRID), round(s[1] / _GRID), np.abs(heights - s[2]).argmin()) for s in starts
    ]
    while waiting:
        i, j, k = waiting.pop()
        if (
            min(i, j, k) >= 0
            and i < shape[0]
            and j < shape[1]
            and k < shape[2]
            and not state[i, j, k]
        ):
            room = RADIUS + 0.05
            state[i, j, k] = (
                1
                if nearest(nodes, triangles, (i * _GRID, j * _GRID, heights[k]), room)[0] >= room
                else -1
            )
            if state[i, j, k] > 0 or len(waiting) < len(starts):
                waiting.extend(
                    [
                        (i + 1, j, k),
                        (i - 1, j, k),
                        (i, j + 1, k),
                        (i, j - 1, k),
                        (i, j, k + 1),
                        (i, j, k - 1),
                    ]
                )
    for n in range(len(cells)):
        x, y, z = at(cells[n])
        for i in range(
            max(int((x - reach) / _GRID), 0), min(int((x + reach) / _GRID) + 1, shape[0])
        ):
            for j in range(
                max(int((y - reach) / _GRID), 0), min(int((y + reach) / _GRID) + 1, shape[1])
            ):
                for k in range(shape[2] * (not possible[n])):
                    eye = (i * _GRID, j * _GRID, heights[k])
                    level = flies or abs(z - eye[2]) < HALF_VIEW * apart((x, y, eye[2]), eye)
                    if state[i, j, k] > 0 and level and not possible[n]:
                        possible[n] = can_inspect(nodes, triangles, cells[n], eye, reach)


@dataclass(frozen=True)
class Survey:
    """`track` is (steps + 1, robots, 5): x, y, z, yaw and pitch. `seen` is as in `Worlds`."""

    site: Site
    track: Array
    seen: Array
    possible: Array
    collisions: int

    def result(self) -> dict[str, Any]:
        """Return the figures of `result.json`."""
        missed = self.seen < 0
        late = int((missed & self.possible).sum())
        return {
            "version": VERSION,
            "site": self.site.name,
            "outcome": "contact" if self.collisions else "timeout" if late else "inspected",
            "coverage": round(float((~missed).mean()), 4),
            "cells": len(missed),
            "unreachable": int(missed.sum()) - late,
            "out_of_time": late,
            "time": (len(self.track) - 1) * STEP,
            "collisions": self.collisions,
        }

    def save(self, folder: Path, **about: Any) -> dict[str, Any]:
        """Write the folder, and return the result. `result.json` comes last."""
        rows = (
            f"{step * STEP:.1f},{name}," + ",".join(f"{value:.4f}" for value in pose) + "\n"
            for step, poses in enumerate(self.track.tolist())
            for name, pose in zip(self.site.names, poses, strict=True)
        )
        write_whole(folder / "trajectory.csv", "t,robot,x,y,z,yaw,pitch\n" + "".join(rows))
        rows = (
            ",".join(f"{value + 0:.3f}" for value in self.site.cells[k, :6])
            + f",{'out_of_time' if self.possible[k] else 'unreachable'}\n"
            for k in np.flatnonzero(self.seen < 0)
        )
        write_whole(folder / "missed.csv", "x,y,z,nx,ny,nz,why\n" + "".join(rows))
        result = self.result() | about
        write_page("inspection.html", folder, result=result, data=self._drawn())
        write_whole(folder / "result.json", json.dumps(result, indent=2) + "\n")
        return result

    def _drawn(self) -> dict[str, Any]:
        kept = np.unique(np.linspace(0, len(self.track) - 1, _DRAWN_STEPS).round()).astype(int)
        solid = (
            self.site.triangles
            if len(self.site.triangles) <= _DRAWN_TRIANGLES
            else np.zeros((0, 3, 3))
        )
        return {
            "size": self.site.size.tolist(),
            "names": self.site.names,
            "flies": self.site.flies.tolist(),
            "solid": solid.reshape(-1, 3).T.round(3).tolist(),
            "tiles": tiles(self.site.cells).reshape(-1, 3).T.round(3).tolist(),
            "seen": (self.seen * STEP).tolist(),
            "possible": self.possible.astype(int).tolist(),
            "t": (kept * STEP).tolist(),
            "track": self.track[kept].transpose(1, 2, 0).round(3).tolist(),
        }


def tiles(cells: Array) -> Array:
    """Return the corners (cells, 4, 3) of a square just outside each cell."""
    normals = cells[:, 3:6]
    across = np.where(
        abs(normals[:, 2:]) > 0.95, np.cross((0, 1, 0), normals), np.cross((0, 0, 1), normals)
    )
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    axes = np.stack([across, np.cross(normals, across)], 1) * 0.46 * cells[:, 6, None, None]
    return (cells[:, :3] + 0.02 * normals)[:, None] + np.array(
        [[1, 1], [-1, 1], [-1, -1], [1, -1]]
    ) @ axes


def survey(
    site: Site, method: Method, seed: int = 0, watch: Callable[[Worlds], object] = id
) -> Survey:
    """Inspect a site until all that can be seen has been, or time is up. `watch` gets each step."""
    worlds, possible, track = Worlds([site]), inspectable(site), []
    act, robots = driver(method, worlds, seed), worlds.robots[0]
    while True:
        track.append(np.column_stack([robots["place"], robots["yaw"], robots["pitch"]]))
        watch(worlds)
        if worlds.steps >= site.steps or (worlds.seen[0, possible] >= 0).all():
            return Survey(
                site, np.array(track), worlds.seen[0], possible, int(worlds.collisions[0])
            )
        worlds.step(act())
