"""Liu et al.'s Figures 5 and 6: consensus against one learner, and against four that keep apart."""

import math
import time
from functools import cache
from typing import NamedTuple

import numpy as np
import torch

from covey.jit import Array
from covey.learn.config import TrainingConfig, load_config
from covey.learn.crossing import Crossing
from covey.learn.peers import Peers
from covey.learn.task import blank_policy
from covey.learn.validation import TASKS
from covey.report.study import Chart, Line
from covey.reproduce.findings import Findings
from covey.reproduce.liu_formation import formation
from covey.scenario.profiles import load_profile

TITLE = "Liu et al.: Safe Learning for Multi-Robot Mapless Exploration"
SEEDS, SUCCESS, REWARD, _LOWER_REWARD = 5, 0.9, 25.0, 15.0
ARMS = {
    "consensus": (),
    "one learner": ("learners=1",),
    "four independent": ("consensus.graph=none",),
}
# One robot for each learner, as in the paper.
_ONE_ROBOT = (
    *("worlds=1", "robots=1", "warm_up=256", "steps=14000", "final_rate=0.15"),
    *("updates_per_step=1", "actor_delay=2", "target_rate=0.04"),
)
_SMALL = ("actor=[64, 64]", "critic=[64, 64]")
# At this width the paper's two-branch critic never learns how turning pays, so it is one branch.
_SMALL_PAPER = (
    *("actor=[64, 64, 64]", "critic_state=[]", "critic_action=[]", "critic=[64, 64]"),
    *("batch=64", "actor_rate=3e-4", "critic_rate=1e-3", "steps=40000"),
)
# Without consensus, runs go on for this long, at the rates that their schedule ends with.
_PATIENCE = 40_000
_WORLDS = range(300_000, 300_060)


class Curve(NamedTuple):
    """A run's score at some of its steps, and the seconds of training that each had taken."""

    steps: Array
    seconds: Array
    scores: Array

    def until(self, level: float) -> tuple[float, float]:
        """Return the steps and seconds at which the score first reached `level`; inf if never."""
        for k in np.flatnonzero(self.scores >= level):
            around = slice(max(k - 1, 0), k + 1)
            steps, seconds = (np.interp(level, self.scores[around], x[around]) for x in self[:2])
            return float(steps), float(seconds)
        return math.inf, math.inf


@cache
def _crossing() -> Crossing:
    return Crossing(_WORLDS)


def _success(peers: Peers) -> float:
    """Return the mean over the robots' own policies, which consensus makes all but the same."""
    count = 1 if peers.neighbours else peers.learners.count
    shares = [(peers.learners.export(k), slice(k, None, count)) for k in range(count)]
    return float(np.mean([_crossing().success(*share) for share in shares]))


def learning_curve(config: TrainingConfig, seed: int) -> Curve:
    """Train, scoring by reward on the paper's task, and else by success."""
    torch.set_num_threads(1)
    robot, by_reward = load_profile(config.model), config.task == "paper"
    actor, count = blank_policy(config, robot), config.learners
    task = TASKS[config.task](config, robot, actor, config.worlds * count, (seed, 2, 0))
    peers = Peers(config, actor, range(count), config.rows, seed, torch.device("cpu"))
    rows: list[tuple[int, float, float]] = []
    seconds = 0.0
    last = config.steps if by_reward or peers.neighbours else _PATIENCE
    while peers.step < last:
        length = 2000 if by_reward else max(peers.step // 400 * 100, 300) if rows else 900
        length = min(length, last - peers.step)
        began, reward = time.process_time(), 0.0
        for _ in range(length):
            actions = peers.act(observations := task.observations)
            peers.learn(observations, actions, step := task.step(actions))
            reward += step.reward.sum()
        seconds += time.process_time() - began
        rows.append(
            (peers.step, seconds, reward / length / task.rows if by_reward else _success(peers))
        )
    return Curve(*np.transpose(rows))


def _charts(curves: dict[str, list[Curve]], title: str) -> list[Chart]:
    """Return means and ranges over the seeds."""
    charts: dict[str, list[Line]] = {
        "steps of each robot": [],
        "samples in all": [],
        "CPU seconds": [],
    }
    for arm, runs in curves.items():
        steps, scores = runs[0].steps, np.array([run.scores for run in runs])
        pace = np.median([run.seconds[-1] / run.steps[-1] for run in runs])
        band = scores.min(0), scores.max(0)
        for lines, factor in zip(charts.values(), (1, _robots(arm), pace), strict=True):
            lines.append(Line(arm, steps * factor, scores.mean(0), band))
    return [Chart(axis, title, lines) for axis, lines in charts.items()]


def _robots(arm: str) -> int:
    return 1 if arm == "one learner" else 4


def _compare(
    findings: Findings, name: str, changes: tuple[str, ...], level: float
) -> tuple[dict[str, list[Curve]], dict[str, Array], list[list[str]]]:
    """Return each arm's curves, the steps and seconds to a mean of `level`, and their table."""
    first = SEEDS * findings.seed
    configs = [load_config(name, (*changes, *keys)) for keys in ARMS.values()]
    cases = [(config, seed) for seed in range(first, first + SEEDS) for config in configs]
    done = findings.run(f"Training ({name})", learning_curve, cases)
    curves = {arm: done[k :: len(ARMS)] for k, arm in enumerate(ARMS)}
    means, table = (
        {},
        [["", "Steps of each robot", "Samples in all", "CPU seconds", "Each seed alone"]],
    )
    for arm, runs in curves.items():
        reached = np.array([run.until(level) for run in runs])
        steps, seconds = means[arm] = np.array(Curve(*np.mean(runs, 0)).until(level))
        cells = [f"{steps:,.0f}", f"{steps * _robots(arm):,.0f}", f"{seconds:.1f}"]
        cells.append("; ".join(f"{value:,.0f}" for value in reached[:, 0]))
        table.append([arm, *(cell.replace("inf", "never") for cell in cells)])
    return curves, means, table


def _ratio(single: float, consensus: float) -> float:
    return single / consensus if math.isfinite(single + consensus) else math.nan


def reproduce(findings: Findings) -> None:
    """Run every experiment."""
    study, full = findings.study, findings.retrain
    study.intro = (
        "Networks have the paper's size."
        if full
        else "To finish in minutes, these runs use networks 64 wide, and on the paper's task a "
        "one-branch critic and a batch of 64 with higher rates. "
        "--retrain uses the paper's sizes and rates."
    ) + " Lines are means of five seeds, and bands their range. Each learner has one robot."
    curves, means, table = _compare(
        findings, "default", _ONE_ROBOT + (() if full else _SMALL), SUCCESS
    )
    together, alone, apart = means.values()
    if censored := [arm for arm, pair in means.items() if arm != "consensus" and np.isinf(pair[0])]:
        for arm in censored:
            means[arm][:] = np.mean(curves[arm], 0)[:2, -1]
        study.intro += (
            f" Ratios are lower bounds for what never reached 90%: {', '.join(censored)}."
        )
    findings.record("consensus_step_ratio", 2.24, _ratio(alone[0], together[0]))
    findings.record("consensus_sample_ratio", 74 / (4 * 33), _ratio(alone[0], 4 * together[0]))
    findings.record("consensus_time_ratio", 74 * 0.27 / (33 * 0.43), _ratio(alone[1], together[1]))
    findings.record("independent_step_ratio", None, _ratio(apart[0], together[0]))
    text = (
        f"Success is one robot crossing {len(_WORLDS)} unseen clutter worlds under the paper's "
        "stack. The arms differ only in the number of learners and their graph. "
        "Steps are those at which the mean of the seeds first reaches 90%."
    )
    study.add("Steps to 90% success", text, *_charts(curves, "success"), table=table)

    curves, means, table = _compare(
        findings, "paper", ("steps=100000",) if full else _SMALL_PAPER, REWARD
    )
    together, alone, _ = means.values()
    findings.record("steps_to_reward_25_consensus", 33_000, together[0])
    findings.record("steps_to_reward_25_single", 74_000, alone[0])
    findings.record("reward_step_ratio", 2.24, ratio := _ratio(alone[0], together[0]))
    lower = [Curve(*np.mean(runs, 0)).until(_LOWER_REWARD)[0] for runs in curves.values()]
    findings.record("reward_15_step_ratio", None, _ratio(lower[1], lower[0]))
    verdict = (
        f"Here it is {ratio:.2f}." if math.isfinite(ratio) else "Here an arm does not reach 25."
    )
    verdict += (
        f" A reward of 15 takes {lower[0]:,.0f} steps with consensus and {lower[1]:,.0f} alone."
    )
    text = (
        "The paper's arena, reward and exploration, with a step of 0.3 s. It reports a mean reward "
        f"of 25 after 33,000 steps with consensus and 74,000 without, a ratio of 2.24. {verdict}"
    )
    study.add("Figure 5: reward", text, *_charts(curves, "mean reward a step"), table=table)
    paces = [
        np.median([run.seconds[-1] / run.steps[-1] for run in runs]) for runs in curves.values()
    ]
    findings.record("step_time_ratio", 0.43 / 0.27, paces[0] / paces[1])
    text = (
        "The paper reports 0.43 s a step with consensus and 0.27 s alone, and credits consensus "
        "with the saving over 4 x 0.27 s. Four independent learners that are stepped together take "
        f"{paces[2] / paces[0]:.2f} times as long as four that mix: the saving is from batching."
    )
    bars = [Line("", list(ARMS), 1000 * np.array(paces), style="bar")]
    study.add("Figure 6: time for a step", text, Chart("", "CPU ms", bars))
    formation(findings)
