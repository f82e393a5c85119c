import math

import numpy as np
import pytest
from support import IDEAL_LIDAR, distance_to, footprint

from covey.scenario.generators import generate
from covey.scenario.profiles import load_profile
from covey.scenario.scenery import Body, obstacle_body, path_edges
from covey.scenario.schema import Faults, Lidar, Obstacle
from covey.sim.simulator import Simulator


def simulate(starts, obstacles=(), lidar=IDEAL_LIDAR, model="waffle_pi", **faults):
    bodies = [obstacle_body("", o if isinstance(o, Obstacle) else Obstacle(**o)) for o in obstacles]
    simulator = Simulator(
        load_profile(model), Lidar(**lidar), Faults(**faults), 1, len(starts), 0.05
    )
    simulator.load(0, bodies, np.array(starts, float), 0)
    simulator.sense()
    return simulator, bodies


def hold(simulator, v, w, steps):
    for _ in range(steps):
        simulator.step(np.full((*simulator.bases.shape, 2), (float(v), float(w))))
    return simulator.bases[0, 0]


def slow_range(origin, angle, edges):
    """Solve origin + t direction = a point of each edge, one at a time."""
    direction, hits = np.array([math.cos(angle), math.sin(angle)]), []
    for ax, ay, bx, by, radius in edges:
        to_a = np.array([ax, ay]) - origin
        if radius:
            roots = np.roots([1, -2 * to_a @ direction, to_a @ to_a - radius**2])
            hits += [t.real for t in roots if t.imag == 0 and t.real > 0]
        else:
            t, share = np.linalg.solve([[direction[0], ax - bx], [direction[1], ay - by]], to_a)
            hits += [t] * bool(t > 0 and 0 <= share <= 1)
    nearest = min(hits, default=0)
    return nearest if 0.12 <= nearest <= 3.5 else 0


def turret(x, y, yaw):
    return np.array([x - 0.064 * math.cos(yaw), y - 0.064 * math.sin(yaw)])


@pytest.mark.parametrize(
    ("family", "seed", "beams"),
    [
        ("clutter", 0, 360),
        ("clutter", 1, 247),
        ("clutter", 2, 24),
        ("clutter", 3, 90),
        ("posts", 4, 32),
        ("posts", 5, 25),
    ],
)
def test_the_fast_lidar_equals_a_slow_one(family, seed, beams):
    random, obstacles = np.random.default_rng(seed), generate(family, seed)
    starts = random.uniform((3, -4, -4), (7, 0, 4), (40, 3))
    apart = np.min([obstacle_body("", o).distances(starts[:, :2]) for o in obstacles], 0)
    starts = starts[apart > 0.2][:3]
    simulator, bodies = simulate(starts, obstacles, IDEAL_LIDAR | {"beams": beams})
    for me, pose in enumerate(starts):
        others = [[*turret(*other)] * 2 + [0.05] for other in np.delete(starts, me, 0)]
        edges = np.vstack([others, *(body.edges for body in bodies)])
        angles = pose[2] + np.arange(beams) * math.tau / beams
        expected = [slow_range(turret(*pose), angle, edges) for angle in angles]
        assert simulator.ranges[0, me] == pytest.approx(expected, abs=1e-5)


def test_no_beam_slips_through_a_corner():
    simulator, _ = simulate([(0.064, 0, 0)], [{"box": [0, 0, 2, 2]}])
    assert simulator.ranges[0, 0, 45::90] == pytest.approx([math.sqrt(2)] * 4)


def test_no_beam_slips_between_the_short_edges_of_a_wall():
    # Every beam, the most oblique too, is aimed at a joint.
    angles = np.radians(np.arange(-80, 81))
    wall = path_edges(np.column_stack([np.full(161, 0.5), 0.5 * np.tan(angles)]))
    simulator, _ = simulate([(0.064, 0, 0)])
    simulator.load(0, [Body("wall", wall, closed=False)], np.array([[0.064, 0, 0]]), 0)
    simulator.sense()
    ranges = np.roll(simulator.ranges[0, 0], 80)
    assert ranges[:161] == pytest.approx(0.5 / np.cos(angles), abs=1e-4)
    assert not ranges[161:].any()


def test_an_edge_in_line_with_the_lidar_is_not_seen_behind_it():
    ranges = simulate([(0.064, 0, 0)], [{"box": [2, 0.5, 1, 1]}])[0].ranges[0, 0]
    assert ranges[1] == pytest.approx(1.5, abs=1e-3)
    assert not ranges[35:].any()


@pytest.mark.parametrize(("origin", "length"), [(0, 4), (5e6, 4), (0, 2000)])
def test_far_off_places_and_long_walls_lose_no_precision(origin, length):
    wall = [{"box": [origin + 1.5, origin + 0.001 + length / 2, 1, length]}]
    simulator, _ = simulate([(origin + 0.064, origin, 0)], wall)
    ranges = simulator.ranges[0, 0]
    assert ranges[1:70] == pytest.approx(1 / np.cos(np.radians(np.arange(1, 70))), abs=1e-3)
    assert not ranges[90:-1].any()
    assert simulator.bases["clearance"][0, 0] == pytest.approx(1 - 0.064 - 0.069)


def test_copies_of_a_world_outlast_it_and_reveal_obstacles_apart():
    simulator = Simulator(load_profile("waffle_pi"), Lidar(**IDEAL_LIDAR), Faults(), 5, 1, 0.05)

    def load(world, **post):
        simulator.load(world, [obstacle_body("", Obstacle(**post))], np.zeros((0, 3)), 0)

    load(0, circle=[1.5, 0, 0.5])
    load(3, circle=[2.5, 0, 0.5], appears_within=1)
    simulator.repeat(np.array([0, 0, 0, 3, 3]), 0)
    load(0, circle=[2, 0, 0.5])
    load(1, circle=[3, 0, 0.5])
    for world, x in enumerate([0, 0, 0, 1.2, 0]):
        simulator.place(world, 0, (x + 0.064, 0, 0))
    simulator.sense()
    assert simulator.ranges[:, 0, 0] == pytest.approx([1.5, 2.5, 1, 0.8, 0])


def test_a_teammate_shows_only_as_its_turret():
    ranges = simulate([(0, 0, 0), (1, 0, 0)])[0].ranges[0, 0]
    assert ranges[0] == pytest.approx(0.95)
    assert np.flatnonzero(ranges).tolist() == [0, 1, 2, 358, 359]


@pytest.mark.parametrize("seed", range(4))
def test_clearance_is_that_of_the_true_footprint(seed):
    starts = np.random.default_rng(seed).uniform((2, -4, -4), (6, 0, 4), (30, 3))
    simulator, bodies = simulate(starts, generate("clutter", seed))
    shapes = [footprint(*pose) for pose in starts]
    expected = [
        min(
            *(distance_to(shape, body) for body in bodies),
            *(shape.distance(other) for other in shapes if other is not shape),
        )
        for shape in shapes
    ]
    assert 0 < expected.count(0) < 30
    assert simulator.bases["clearance"][0] == pytest.approx(expected, abs=1e-9)


def test_turning_on_the_spot_sweeps_238_mm():
    simulator, _ = simulate([(0, 0, 0)], [{"box": [1.3, 0, 2, 9]}])
    least = min(hold(simulator, 0, 0.5, 1)["clearance"] for _ in range(260))
    assert least == pytest.approx(0.3 - 0.238, abs=5e-4)


def test_acceleration_truncation_and_wheel_clipping():
    simulator, _ = simulate([(0, 0, 0)])
    assert hold(simulator, 0.159, 0, 2)["v"] == pytest.approx(0.1)
    assert hold(simulator, 0.159, 0.009, 2)[["v", "w"]].tolist() == pytest.approx((0.15, 0))
    left = 0.26 - 0.287 / 2
    bent = ((left + 0.267) / 2, (0.267 - left) / 0.287)
    assert hold(simulator, 0.26, 1, 20)[["v", "w"]].tolist() == pytest.approx(bent)
    assert hold(simulate([(0, 0, 0)], model="burger")[0], 1, 0, 20)["v"] == pytest.approx(0.21)


def test_a_steady_command_drives_a_circle():
    simulator, _ = simulate([(0, 0, 0)])
    simulator.bases["v"], simulator.bases["w"] = 0.1, 0.5
    base = hold(simulator, 0.1001, 0.5001, 40)
    expected = (0.2 * math.sin(1), 0.2 * (1 - math.cos(1)), 1)
    assert base[["x", "y", "yaw"]].tolist() == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(("rate", "scans"), [(5, 51), (7, 71), (10, 101)])
def test_scan_rate(rate, scans):
    assert hold(simulate([(0, 0, 0)], lidar={"rate": rate})[0], 0, 0, 200)["scans"] == scans


def test_scan_gaps():
    simulator, _ = simulate([(0, 0, 0)], scan_gaps=0.2)
    gaps = np.diff(np.unique([hold(simulator, 0, 0, 1)["scan_time"] for _ in range(8000)]))
    assert 1.2 < gaps.max() < 1.36
    assert (gaps > 0.26).mean() == pytest.approx(0.2, abs=0.04)


def test_noise_and_dropouts():
    room = [{"box": [0, 0, 4, 4]}]
    true = simulate([(0, 0, 0)], room, IDEAL_LIDAR | {"beams": 3600})[0].ranges
    noisy = simulate([(0, 0, 0)], room, {"beams": 3600, "dropout": 0.3})[0].ranges
    assert (noisy == 0).mean() == pytest.approx(0.3, abs=0.03)
    assert (noisy - true)[noisy > 0].std() == pytest.approx(0.01, rel=0.06)
    assert (noisy - true)[noisy > 0].mean() == pytest.approx(0, abs=1e-3)


def test_an_obstacle_appears_when_an_axle_nears_its_edge_and_stays():
    simulator, _ = simulate([(0, 0, 0)], [{"box": [2, 0, 0.5, 0.5], "appears_within": 0.7}])
    assert not simulator.ranges.any()
    while hold(simulator, 0.2, 0, 1)["clearance"] > 1:
        pass
    assert simulator.bases["x"][0, 0] == pytest.approx(1.055, abs=0.0051)
    assert 1 < hold(simulator, -0.2, 0, 100)["clearance"] < 2


def test_a_mover_shuttles_even_from_out_of_range():
    simulator, _ = simulate([(0, 0, 0)], [{"circle": [9, 0, 0.25], "to": [1, 0], "speed": 1}])
    assert hold(simulator, 0, 0, 160)["clearance"] == pytest.approx(1 - 0.25 - 0.069)
    assert hold(simulator, 0, 0, 20)["clearance"] == pytest.approx(2 - 0.25 - 0.069)


def test_a_world_is_the_same_alone_and_in_a_batch():
    worlds = [[obstacle_body("", o) for o in generate(f, 0)] for f in ("movers", "posts")]

    def run(chosen):
        simulator = Simulator(load_profile("waffle_pi"), Lidar(), Faults(), len(chosen), 1, 0.05)
        for slot, k in enumerate(chosen):
            simulator.load(slot, worlds[k], np.array([[1.0, 0, 0]]), k)
        hold(simulator, 0.2, 0.3, 40)
        return simulator.ranges

    assert run([0]).any()
    assert (run([0, 1]) == np.concatenate([run([0]), run([1])])).all()
