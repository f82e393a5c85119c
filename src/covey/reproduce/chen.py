"""Chen et al.'s Figures 5 and 6, and their ablations of messages and of the collision penalty."""

import math
from pathlib import Path

import numpy as np

from covey.inspection.policy import load_team_policy, shipped_policy
from covey.inspection.site import HORIZON, STEP, random_site
from covey.inspection.teams import Method, run_for
from covey.inspection.training import EPISODES, Recipe, Trainer, adapt
from covey.inspection.world import COLLISION_PENALTY, TIME_PENALTY, Worlds
from covey.jit import Array
from covey.report.study import Chart, Line
from covey.reproduce.findings import Findings

TITLE = "Chen et al.: cooperative surface inspection of uncertain structures"
SITES, _FIRST_SITE = 50, 1_000_000
RECIPES = {
    "meta": Recipe(meta=True),
    "randomized": Recipe(),
    "messages_paper": Recipe(messages="paper"),
    "messages_none": Recipe(messages="none"),
    "no_penalty": Recipe(penalty=0.0),
    "bare_meta": Recipe(meta=True, additions=False, messages="paper"),
    "bare_randomized": Recipe(additions=False, messages="paper"),
}
_PAPER = {"meta": 0.8712, "nbv": 0.766, "transfer": 0.7174, "randomized": 0.6854, "poca": 0.6016}
_ADAPTING = 4 * EPISODES * HORIZON


def train(name: str, seed: int, path: Path) -> Path:
    """Train one of the `RECIPES`, unless that has been done."""
    if not path.exists():
        Trainer(RECIPES[name], seed).train().save(path)
    return path


def _scores(method: Method, seeds: range, masked: bool = True) -> Array:
    """Return each site's coverage at each step, then its collisions: (sites, steps + 2)."""
    worlds = run_for(method, Worlds([random_site(k) for k in seeds], masked), HORIZON, seeds[0])
    seen = worlds.seen[..., None]
    coverage = ((seen >= 0) & (seen <= np.arange(HORIZON + 1))).sum(1) / worlds.counts[:, None]
    return np.column_stack([coverage, worlds.collisions])


def _fixed(method: str | Path, seeds: range, masked: bool) -> Array:
    return _scores(load_team_policy(method) if isinstance(method, Path) else method, seeds, masked)


def _adapting(path: Path | None, seed: int) -> Array:
    """Return a row of steps used and `_scores` for each update on one site.

    Learning from nothing gets, on top, that site's share of what the others were trained with.
    """
    start, steps = (
        load_team_policy(path) if path else None,
        _ADAPTING + (0 if path else Recipe.steps // SITES),
    )
    stages = adapt(start, random_site(seed), steps, seed)
    return np.array([(used, *_scores(policy, range(seed, seed + 1))[0]) for used, policy in stages])


def _interval(values: Array) -> tuple[Array, Array]:
    """Return the 95% interval of the mean over sites."""
    half = 1.96 * values.std(0, ddof=1) / math.sqrt(len(values))
    return values.mean(0) - half, values.mean(0) + half


def _text(values: Array, kind: str = ".1%") -> str:
    low, high = _interval(values)
    return f"{values.mean():{kind}} [{low:{kind}}, {high:{kind}}]"


def _figure_5(findings: Findings, curves: dict[str, Array], fixed: Array, cells: Array) -> None:
    coverage_lines, reward_lines, needed = [], [], {}
    for name, runs in curves.items():
        steps, coverage = runs[0, :, 0], runs[..., -2]
        reward = (
            coverage * cells[:, None] - COLLISION_PENALTY * runs[..., -1] - TIME_PENALTY * HORIZON
        )
        coverage_lines.append(Line(name, steps, coverage.mean(0), _interval(coverage)))
        reward_lines.append(Line(name, steps, reward.mean(0), _interval(reward)))
        needed[name] = steps[coverage.mean(0) >= _PAPER["meta"]].min(initial=math.inf)
        findings.record(f"adaptation_steps_{name}", {"meta": 4e6}.get(name, 14e6), needed[name])
    coverage_lines.append(Line("randomized", steps[[0, -1]], [fixed.mean()] * 2, style="dash"))
    findings.record(
        "adaptation_step_ratio",
        0.3,
        needed["meta"] / needed["poca"] if math.isfinite(needed["poca"]) else math.nan,
    )
    text = (
        "Each method learns on each new site. To cover the paper's 87.12% they need these team "
        "steps: " + ", ".join(f"{name} {steps:,.0f}" for name, steps in needed.items()) + ". Both "
        "kinds of robot get the team's reward, so the paper's two panels would be the same."
    )
    axis = "team steps on the new site"
    findings.study.add(
        "Figure 5: adapting",
        text,
        Chart(axis, "episode reward", reward_lines),
        Chart(axis, "coverage", coverage_lines),
    )


def _figure_6(findings: Findings, scores: dict[str, Array]) -> None:
    table, lines = [["Method", "Paper", "Coverage", "Collisions"]], []
    for name in ("best", *_PAPER):
        coverage, paper = scores[name][:, :-1], _PAPER.get(name)
        findings.record(f"coverage_{name}", paper, coverage[:, -1].mean())
        table.append(
            [
                name,
                f"{paper:.1%}" if paper else "-",
                _text(coverage[:, -1]),
                f"{scores[name][:, -1].sum():.0f}",
            ]
        )
        lines.append(
            Line(name, np.arange(HORIZON + 1) * STEP, coverage.mean(0), _interval(coverage))
        )
    findings.record("collisions_best", None, scores["best"][:, -1].sum())
    lead = scores["meta"][:, -2] - scores["randomized"][:, -2]
    findings.record("meta_lead_over_randomized", _PAPER["meta"] - _PAPER["randomized"], lead.mean())
    verdict = "beats" if _interval(lead)[0] > 0 else "does not beat"
    text = f"Meta-learning {verdict} domain randomisation; site by site it leads by {_text(lead)}."
    findings.study.add(
        "Figure 6: coverage", text, Chart("time (s)", "coverage", lines), table=table
    )


def reproduce(findings: Findings) -> None:
    """Run every experiment."""
    study, seed = findings.study, findings.seed
    paths = {name: shipped_policy(name) for name in RECIPES}
    if findings.retrain:
        cases = [(name, seed, findings.folder / f"{name}-{seed}.npz") for name in RECIPES]
        for *_, path in [] if findings.resume else cases:
            path.unlink(missing_ok=True)
        paths = dict(zip(RECIPES, findings.run("Training", train, cases), strict=True))
    seeds = range(_FIRST_SITE + SITES * seed, _FIRST_SITE + SITES * (seed + 1))
    study.intro = (
        f"{SITES} unseen sites, {HORIZON * STEP:.0f} s each; brackets and bands are 95% intervals. "
        "Every method has three additions to the paper: a shared map made from what was sensed, "
        "a 0.6 m proximity sensor, and moves cut short before they collide. The learned ones are "
        "also shown the best planner's advice, and begin by imitating it. They share one budget: "
        f"{Recipe.steps:,} team steps beforehand, and {_ADAPTING:,} on each site. Randomized does "
        "not adapt; transfer is randomized, fine-tuned; POCA spends it all on the new sites."
    )
    fixed = {"nbv": ("nbv", True), "best": ("sweep", True)} | {
        name: (path, True) for name, path in paths.items()
    }
    fixed |= {f"{name}_unmasked": (paths[name], False) for name in ("randomized", "no_penalty")}
    done = findings.run(
        "Fixed methods", _fixed, [(method, seeds, masked) for method, masked in fixed.values()]
    )
    scores, starts = (
        dict(zip(fixed, done, strict=True)),
        {"meta": paths["meta"], "transfer": paths["randomized"], "poca": None},
    )
    curves = {
        name: np.array(findings.run(name, _adapting, [(path, k) for k in seeds]))
        for name, path in starts.items()
    }
    cells = np.array([len(random_site(k).cells) for k in seeds])
    _figure_5(findings, curves, scores["randomized"][:, -2], cells)
    _figure_6(findings, scores | {name: runs[:, -1, 1:] for name, runs in curves.items()})
    ablations = {
        "Messages": (
            "Under domain randomisation. In the paper's scheme only wheeled robots listen.",
            {"all": "randomized", "paper": "messages_paper", "none": "messages_none"},
        ),
        "Collision penalty": (
            "Trained with and without it, and run with no mask.",
            {"with": "randomized_unmasked", "without": "no_penalty_unmasked"},
        ),
        "Without the additions": (
            "The paper's observation and messages, with no map or imitation, at the same "
            "budget and before adapting. The paper trains for millions of steps.",
            {"meta": "bare_meta", "randomized": "bare_randomized"},
        ),
    }
    for heading, (text, rows) in ablations.items():
        table = [["", "Coverage", "Collisions on a site"]]
        for label, name in rows.items():
            table.append([label, _text(scores[name][:, -2]), _text(scores[name][:, -1], ".1f")])
            if name.endswith("unmasked"):
                findings.record(f"collisions_{label}_penalty", None, scores[name][:, -1].mean())
            elif name != "randomized":
                findings.record(f"coverage_{name}", None, scores[name][:, -2].mean())
        study.add(heading, text, table=table)
