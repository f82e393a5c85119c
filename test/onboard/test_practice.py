from dataclasses import replace

import numpy as np
from support import scenario

from covey.control.tick import tick
from covey.onboard.practice import Practice
from covey.scenario.policy_file import load_policy
from covey.sim.mission import Mission

POSTS = [{"circle": [1.2, 0.1, 0.25]}, {"box": [-0.5, 1.3, 1.2, 0.3]}, {"circle": [0, -2.2, 0.3]}]


def practise(actor, seconds):
    fleet = scenario([(0, 0, 0), (0, -1.25, 0)], obstacles=POSTS)
    mission, reports, least, farthest = Mission(fleet, actor, "safe", 0), [], 9, 0
    robots = [Practice(fleet.robot, start, k) for k, start in enumerate(fleet.starts)]
    bases = mission.stage.bases
    for _ in range(20 * seconds):
        sensed = mission.sense()
        sensed.own["teleop"], sensed.own["teleop_age"] = [r.command for r in robots], 0
        _, command, trace = tick(mission.params, mission.state, sensed)
        mission.act(command, trace)
        for k, robot in enumerate(robots):
            robot.actor, robot.spread = actor, 0.2
            reports += [r for r in [robot.step(mission.state[k], trace[k])] if r is not None]
        away = np.hypot(bases["x"] - fleet.starts[:, 0], bases["y"] - fleet.starts[:, 1])
        least, farthest = min(least, *bases["clearance"]), max(farthest, *away)
    return np.concatenate(reports), least, farthest


def test_a_good_actor_reaches_goal_after_goal():
    reports, least, _ = practise(load_policy(), 120)
    assert reports["arrived"].sum() >= 12
    assert reports["arrived"].sum() > 0.75 * reports["ended"].sum()
    assert least > 0


def test_an_actor_that_drives_blindly_is_overruled_and_fenced_in():
    blind = replace(load_policy(), weights=(np.zeros((28, 2), "f4"),), biases=(np.float32([9, 0]),))
    reports, least, farthest = practise(blind, 200)
    assert reports["crashed"].sum() >= 2
    assert reports["overruled"][reports["crashed"] > 0].min() > 0.5
    assert least > 0
    assert 2.9 < farthest < 3.6
