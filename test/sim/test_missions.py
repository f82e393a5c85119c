import math

import numpy as np
import pytest
from support import SHARED, distance_to, footprint, needs_shared, scenario, shipped

from covey.assets import shipped as shipped_files
from covey.scenario.fleet import load_scenario
from covey.sim.mission import Mission


class Blind:
    period = 0.2

    def __call__(self, observations):
        return np.tile([0.26, 0.0], (len(observations), 1))


def outcomes(family, policy, stack, seeds, **keys):
    loaded = shipped(family, **keys)
    return [Mission(loaded, policy, stack, seed).run().result["outcome"] for seed in seeds]


@pytest.mark.parametrize(("family", "needed"), [("clutter", 32), ("unexpected", 36)])
def test_the_paper_stack_arrives(policy, family, needed):
    assert outcomes(family, policy, "paper", range(9000, 9040)).count("arrived") >= needed


@pytest.mark.parametrize(
    "name", [n for n in shipped_files("scenarios") if "0m_" in n or "25_" in n] + ["demo"]
)
def test_shipped_scenarios_arrive_and_need_the_actor(policy, name):
    assert Mission(load_scenario(name), policy, "paper", 0).run().result["outcome"] == "arrived"
    assert Mission(load_scenario(name), Blind(), "paper", 0).run().result["outcome"] == "contact"


@pytest.mark.parametrize("name", [name for name in shipped_files("scenarios") if "paper" in name])
def test_the_papers_set_ups_arrive_under_the_default_stack(policy, name):
    assert Mission(load_scenario(name), policy, "safe", 0).run().result["outcome"] == "arrived"


def test_a_seed_fixes_the_run(policy):
    first, again, other = (Mission(shipped("demo"), policy, "paper", s).run() for s in (1, 1, 2))
    assert (first.samples == again.samples).all()
    assert first.samples["x"][-1].tolist() != other.samples["x"][-1].tolist()


def test_the_result_agrees_with_the_trajectory(policy):
    recording = Mission(shipped("clutter"), policy, "paper", 3).run()
    samples, result = recording.samples, recording.result
    poses = np.stack([samples["x"], samples["y"]], -1)
    errors = np.linalg.norm(poses - poses[:, :1] - recording.scenario.offsets, axis=2)[:, 1:]
    arrived = (np.linalg.norm(poses[:, 0] - (13.5, 0), axis=1) < 0.3) & (errors < 0.3).all(1)
    assert result["outcome"] == "arrived"
    assert arrived[-1]
    assert not arrived[:-2].any()
    assert result["formation_rms"] == pytest.approx(math.sqrt((errors**2).mean()), abs=1e-5)
    tightest = samples.ravel()[samples["clearance"].argmin()]
    shape = footprint(tightest["x"], tightest["y"], tightest["yaw"])
    least = min(distance_to(shape, body) for body in recording.bodies)
    assert result["min_clearance"] == pytest.approx(least, abs=1e-5)


def test_driving_into_a_wall_is_at_fault():
    wall = scenario([(0, 0, 0)], obstacles=[{"box": [2, 0, 0.2, 9]}])
    result = Mission(wall, Blind(), "paper", 0).run().result
    assert (result["outcome"], result["contacts"], result["at_fault"]) == ("contact", 1, 1)
    assert result["reason"] == "tb3_0 touched obstacles[0]"


def test_being_run_into_while_standing_is_not_at_fault(policy):
    mover = {"circle": [0, 2, 0.25], "to": [0, -2], "speed": 0.5}
    blind = scenario(
        [(0, 0, 0)], (0.5, 0), [mover], faults={"scan_gaps": 1, "scan_gap_length": 1e6}
    )
    result = Mission(blind, policy, "paper", 0).run().result
    assert (result["outcome"], result["contacts"], result["at_fault"]) == ("contact", 1, 0)


def test_a_timeout_says_what_was_missing(policy):
    result = Mission(scenario(mission={"timeout": 2}), policy, "paper", 0).run().result
    assert (result["outcome"], result["time"]) == ("timeout", 2)
    assert "from waypoint 1" in result["reason"]


def test_a_round_trip_does_not_arrive_before_it_leaves(policy):
    loop = scenario([(0, 0, 0)], mission={"waypoints": [[2, 0], [0, 0]]})
    recording = Mission(loop, policy, "paper", 0).run()
    assert recording.result["outcome"] == "arrived"
    assert recording.samples["x"].max() > 1.7


@needs_shared
@pytest.mark.parametrize("family", sorted(p.name for p in SHARED.glob("missions/*")))
def test_acceptance_missions_load_and_run(policy, family):
    for path in sorted((SHARED / "missions" / family).iterdir())[:2]:
        recording = Mission(load_scenario(path), policy, "paper", 0).run()
        touched = (recording.samples["clearance"] == 0).any()
        assert touched == (recording.result["outcome"] == "contact")
        assert recording.samples["clearance"].min() < 1.5
