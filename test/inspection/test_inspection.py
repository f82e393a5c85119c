import json
import math

import numpy as np
import pytest
import trimesh
from support import covey

from covey.errors import InputError
from covey.inspection.belief import KNOWN, Beliefs
from covey.inspection.geometry import build_tree, cast, nearest
from covey.inspection.policy import load_team_policy, shipped_policy
from covey.inspection.site import HORIZON, SiteFile, build_site, load_site, random_site
from covey.inspection.survey import survey
from covey.inspection.teams import run_for
from covey.inspection.world import Worlds

CUBE = {"box": [1, 1, 1], "at": [4, 4]}


def site_of(*structures, **keys):
    return build_site(SiteFile(structures=structures, **keys), "test")


def facing(structures, place, yaw=0.0, pitch=0.0, flies=True, masked=True):
    worlds = Worlds(
        [site_of(*structures, team={"wheeled": int(not flies), "flying": int(flies)})], masked
    )
    worlds.robots["place"], worlds.robots["yaw"], worlds.robots["pitch"] = place, yaw, pitch
    worlds.seen[:] = -1
    return worlds


def test_rays_and_distances_agree_with_slow_ones():
    random = np.random.default_rng(0)
    triangles = random.uniform(0, 4, (60, 1, 3)) + random.uniform(-0.7, 0.7, (60, 3, 3))
    tree, hits = build_tree(triangles), 0
    for origin, way in random.normal((2, 0), 1, (100, 3, 2)).transpose(0, 2, 1):
        way = way / np.linalg.norm(way)
        matrices = np.dstack(
            [*(triangles[:, 1:] - triangles[:, :1]).swapaxes(0, 1), np.tile(-way, (60, 1))]
        )
        a, b, t = np.linalg.solve(matrices, (origin - triangles[:, 0])[..., None])[..., 0].T
        expected = t[(a >= 0) & (b >= 0) & (a + b <= 1) & (t > 0)].min(initial=9)
        assert cast(*tree, tuple(origin), tuple(way), 9.0) == pytest.approx(expected)
        feet = trimesh.triangles.closest_point(triangles, np.tile(origin, (60, 1)))
        assert nearest(*tree, tuple(origin), 9.0)[0] == pytest.approx(
            np.linalg.norm(feet - origin, axis=1).min()
        )
        hits += expected < 9
    assert hits > 10


@pytest.mark.parametrize(
    ("structures", "place", "yaw", "flies", "cells"),
    [
        ([CUBE], (1, 4, 0.5), 0, True, 4),
        ([CUBE], (2.5, 4.25, 0.75), 0, True, 1),
        ([CUBE], (0, 4, 0.5), 0, True, 0),
        ([CUBE], (1.6, 4, 0.3), 0, False, 2),
        ([CUBE], (1.4, 4, 0.3), 0, False, 0),
        ([CUBE, {"box": [0.1, 0.1, 1], "at": [2.25, 4.125]}], (1, 4, 0.5), 0, True, 2),
        ([CUBE], (2.9, 6.5, 0.5), -1.4, True, 0),
    ],
    ids=["all four", "narrow view", "out of range", "low", "2 m", "a post hides two", "edge-on"],
)
def test_what_a_camera_inspects_counts_once(structures, place, yaw, flies, cells):
    worlds = facing(structures, place, yaw, flies=flies)
    reward = worlds.step(np.zeros((1, 1, 5)))[0]
    assert (worlds.seen[0, worlds.sites[0].cells[:, 0] == 3.5] >= 0).sum() == cells
    assert reward == pytest.approx((worlds.seen >= 0).sum() - 0.05)
    assert worlds.step(np.zeros((1, 1, 5)))[0] == pytest.approx(-0.05)


@pytest.mark.parametrize(("flies", "stride", "turn"), [(True, 0.15, 1.5), (False, 0.1, 0.5)])
def test_the_papers_speeds(flies, stride, turn):
    worlds = facing([CUBE], (1, 1, 1), math.pi / 2, flies=flies)
    worlds.step(np.full((1, 1, 5), 7.0))
    robot = worlds.robots[0, 0]
    assert robot["place"] == pytest.approx([1 - stride, 1 + stride, 1 + stride * flies])
    assert (robot["yaw"], robot["pitch"]) == pytest.approx((math.pi / 2 + turn, turn * flies))


def test_a_collision_costs_one_unless_the_move_is_masked():
    for masked, reward in ((False, -1.05), (True, -0.05)):
        worlds = facing([CUBE], (3.15, 4, 0.5), masked=masked)
        assert worlds.step(np.array([[[1, 0, 0, 0, 0]]]))[0] == pytest.approx(reward)


def test_masked_random_moves_keep_their_distance():
    sites, random = [random_site(k) for k in range(6)], np.random.default_rng(0)
    worlds, least = Worlds(sites), 9
    for step in range(400):
        actions = random.uniform(-2, 2, (6, 4, 5)) * (1, 1, 1, 1, 0.1) if step % 20 == 0 else None
        worlds.step(worlds.robots["action"].copy() if actions is None else actions)
        places = worlds.robots["place"]
        apart = np.linalg.norm(places[:, :, None] - places[:, None], axis=3) + 9 * np.eye(4)
        least = min(least, worlds.robots["gap"].min(), apart.min() / 2)
    assert 0.299 < least < 0.31


def test_in_the_papers_scheme_only_wheeled_robots_listen():
    worlds = Worlds([site_of(CUBE)])
    worlds.robots["place"][0, 2], worlds.robots["yaw"][0] = (1, 4, 0.5), (3, 0, 0, 2)
    worlds.step(np.zeros((1, 4, 5)))
    for scheme, expected in (
        ("all", [1, 1, 1, 1]),
        ("paper", [1, 1, 1, 0]),
        ("none", [0, 0, 1, 0]),
    ):
        beliefs = Beliefs(worlds, scheme)
        beliefs.update()
        maps = [beliefs.targets[0, owner, : beliefs.counts[0, owner]] for owner in beliefs.owners]
        assert [int((targets["kind"] == KNOWN).any()) for targets in maps] == expected


def test_sites_vary_in_number_size_shape_and_place():
    sites = [random_site(k) for k in range(20)]
    assert len({len(site.cells) for site in sites}) > 12
    assert len({len(site.triangles) for site in sites}) > 5
    assert np.array_equal(random_site.__wrapped__(3).cells, sites[3].cells)


@pytest.mark.parametrize(("method", "least"), [("sweep", 0.92), ("meta", 0.87), ("nbv", 0.6)])
def test_the_shipped_methods_cover_unseen_sites(method, least):
    team = load_team_policy(shipped_policy(method)) if method == "meta" else method
    sites = [random_site(k) for k in range(500, 504 if method == "nbv" else 520)]
    assert run_for(team, Worlds(sites), HORIZON).coverage.mean() > least


def test_misses_are_told_apart():
    tall = {"box": [1, 1, 2], "at": [4, 4]}
    result = survey(site_of(tall, team={"wheeled": 1, "flying": 0}), "sweep").result()
    assert (result["outcome"], result["cells"], result["unreachable"]) == ("inspected", 36, 28)
    result = survey(site_of(tall, timeout=1), "sweep").result()
    assert (result["outcome"], result["unreachable"], result["out_of_time"] > 25) == (
        "timeout",
        0,
        True,
    )


@pytest.mark.parametrize("suffix", ["stl", "obj"])
def test_covey_inspect_with_a_mesh_in_millimetres(tmp_path, suffix):
    trimesh.creation.box((2000, 1000, 1500)).export(tmp_path / f"pièce.{suffix}")
    text = f"structures: [{{mesh: pièce.{suffix}, at: [4, 4, 0.75], scale: 1e-3}}]"
    (tmp_path / "<b>.yaml").write_text(text.replace(", scale: 1e-3", ""))
    with pytest.raises(InputError, match="millimetres"):
        load_site(tmp_path / "<b>.yaml")
    (tmp_path / "<b>.yaml").write_text(text)
    done = covey("inspect", tmp_path / "<b>.yaml", "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    result = json.loads((tmp_path / "out/result.json").read_text())
    assert (result["coverage"], result["cells"], result["collisions"]) == (1, 44, 0)
    assert "<h1>&lt;b&gt;" in (tmp_path / "out/report.html").read_text()
    assert len((tmp_path / "out/trajectory.csv").read_text().splitlines()) == 5 + 8 * result["time"]


@pytest.mark.parametrize(
    ("structure", "cause"),
    [
        ({"box": [2, 2, 2], "at": [0.5, 4]}, "beyond the arena"),
        ({"box": [2, 2, 2], "at": [1, 1]}, "wheeled_0 has no room"),
        ({"mesh": "absent.stl"}, r"structures\[0\]: mesh: absent.stl"),
    ],
)
def test_an_impossible_site_is_refused(structure, cause):
    with pytest.raises(InputError, match=cause):
        site_of(structure)


@pytest.mark.filterwarnings("error::UserWarning")
def test_pettingzoos_api_test_passes():
    pytest.importorskip("pettingzoo")
    from pettingzoo.test import parallel_api_test, parallel_seed_test

    from covey.envs.inspection import parallel_env

    parallel_api_test(parallel_env(), 200)
    parallel_seed_test(lambda: parallel_env(mapped=True), 20)
