"""Jiang, Chen and Guo's Figures 3 and 7 to 11 and Table 1, and all three laws side by side."""

import math
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np

from covey.assets import share
from covey.control.drive import advance
from covey.control.leaderless.distance import arm_of, pull, to_wheels
from covey.jit import Array
from covey.learn.config import load_imitation
from covey.report.study import Chart, Line
from covey.reproduce.findings import Findings
from covey.reproduce.laws import compare_laws
from covey.scenario.imitator_file import load_imitator
from covey.scenario.profiles import load_profile
from covey.sim.triangles import DT, Triangles, judge

TITLE = "Jiang, Chen and Guo: model-based and learning-based formation control"
STARTS, _CHUNK = 500, 50
_POLICIES = {"improved": "formation_pioneer", "plain imitation": "formation_pioneer_plain"}
_PAPER = {
    "success_5": 0.90,
    "success_10": 0.96,
    "median_convergence_s": 10.0,
    "median_formation_error": 0.025,
    "median_orientation_error": 0.031,
}
_CASES: dict[int, tuple[str, float, float, Callable[[float], float]]] = {
    8: ("a constant heading of 3.76 rad", 2.0, 3.76, lambda _: 0.0),
    9: ("a heading of 0.1 t", 1.0, 0.0, lambda t: 0.1 * t),
    10: ("a heading of sin 0.2 t", 1.5, 0.0, lambda t: math.sin(0.2 * t)),
}


def model_based(seconds: float = 12.0) -> dict[str, Array]:
    """Return section 2.3.2's run: ideal wheels, and neighbours' steered points known exactly."""
    robot, sides = load_profile("pioneer"), (1.0, 2.0, math.sqrt(3))
    poses, history = np.array([[0, 0, 0], [-3, 4, 0], [2, 1, 0]], float), []
    for _ in range(round(seconds / DT)):
        points = poses[:, 0] + 1j * poses[:, 1] + arm_of(robot) * np.exp(1j * poses[:, 2])
        onward = np.roll(points, -1) - points
        pulls = np.array(
            [pull(0.4, d.real, d.imag, side) for d, side in zip(onward, sides, strict=True)]
        )
        wanted = np.array([0.25, 0.433]) + pulls - np.roll(pulls, 1, 0)
        v, w = np.transpose(
            [to_wheels(robot, pose[2], *u) for pose, u in zip(poses, wanted, strict=True)]
        )
        turn = w * robot["wheel_separation"] / 2
        history.append([abs(onward) - sides, poses[:, 0], poses[:, 1], v - turn, v + turn])
        poses = np.array([advance(*poses[k], v[k], w[k], DT) for k in range(3)])  # type: ignore[call-arg]
    return dict(zip(("error", "x", "y", "left", "right"), np.swapaxes(history, 0, 1), strict=True))


def _charts(run: dict[str, Array]) -> list[Chart]:
    """Return the panels for one run, whose arrays are (steps, 3)."""
    times, robots = np.arange(len(run["x"])) * DT, range(3)
    errors = [Line(f"{k + 1}-{(k + 1) % 3 + 1}", times, run["error"][:, k]) for k in robots]
    if "heading_error" in run:
        errors += [
            Line(f"heading {k + 1}", times, run["heading_error"][:, k], None, "dot", k)
            for k in robots
        ]
    wheels = [
        Line(f"{side} {k + 1}", times, run[side][:, k], None, style, k)
        for k, (side, style) in product(robots, (("left", "solid"), ("right", "dot")))
    ]
    paths = [Line(f"robot {k + 1}", run["x"][:, k], run["y"][:, k]) for k in robots]
    for x, y in zip(run["x"][:: round(3 / DT)], run["y"][:: round(3 / DT)], strict=True):
        paths.append(Line("", [*x, x[0]], [*y, y[0]], None, "dot", 7))
    return [
        Chart("time (s)", "error (m, rad)", errors),
        Chart("time (s)", "wheel speed asked (m/s)", wheels),
        Chart("x (m)", "y (m)", paths, plan=True),
    ]


def _runs(path: Path | None, count: int, *seed: int) -> Triangles:
    plain = path is not None and load_imitator(path).plain
    config = load_imitation(_POLICIES["plain imitation" if plain else "improved"])
    return config.triangles(load_profile("pioneer"), count, *seed)


def _figures(path: Path | None, seed: int, chunk: int) -> dict[str, Array]:
    """Drive a share of the unseen starts under a policy, or with none under the paper's expert."""
    runs = _runs(path, _CHUNK, seed, 10, chunk)
    history = runs.drive(load_imitator(path) if path else np.full(_CHUNK, 0.3), 60)
    return judge(history, runs.trials.spacings)


def _train(name: str, seed: int, folder: Path, resume: bool) -> Path:
    from covey.learn.imitation import train

    (folder / name).mkdir(exist_ok=True)
    if not (resume and (folder / name / "report.html").exists()):
        (folder / name / "report.html").unlink(missing_ok=True)
        list(train(load_imitation(name), seed, folder / name))
    return folder / name / "policy.npz"


def _statistics(findings: Findings, paths: dict[str, Path]) -> None:
    rows: dict[str, Path | None] = {**paths, "distance law": None}
    chunks = range(STARTS // _CHUNK)
    done = findings.run(
        "Starts", _figures, [(path, findings.seed, k) for path in rows.values() for k in chunks]
    )
    table = [
        [
            "",
            "Within 5%",
            "Within 10%",
            "Convergence (s)",
            "Formation error",
            "Heading error (rad)",
            "Runs with contact",
        ]
    ]
    table.append(["the paper's, 100 runs", *(f"{value:g}" for value in _PAPER.values()), "-"])
    boxes: dict[str, list[Line]] = {
        "convergence": [],
        "formation_error": [],
        "orientation_error": [],
    }
    for k, (label, prefix) in enumerate(zip(rows, ("", "plain_", "expert_"), strict=True)):
        parts = done[k * len(chunks) : (k + 1) * len(chunks)]
        runs = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        good = runs["worst_pair"] < 0.1
        values = [np.mean(runs["worst_pair"] < 0.05), good.mean()]
        values += [np.median(runs[key][good]) if good.any() else math.nan for key in boxes]
        for (name, paper), value in zip(_PAPER.items(), values, strict=True):
            findings.record(prefix + name, paper if rows[label] else None, float(value))
        findings.record(prefix + "contact_share", None, runs["touched"].mean())
        table.append([label, *(f"{value:.3g}" for value in values), str(runs["touched"].sum())])
        for key, lines in boxes.items():
            lines.append(Line("", [label] * good.sum(), runs[key][good], style="box"))
    text = (
        f"{STARTS} unseen starts, each for 60 s, with no safety filter. Medians are over runs "
        "within 10%. The improved policy has the paper's network, but sees robot-sized things as "
        "anti-aliased dots in an image that is finest at the spacing, copies a stiffer law, and is "
        "also taught on the states that it reaches itself."
    )
    titles = "convergence (s)", "formation error / spacing", "heading error (rad)"
    charts = [
        Chart("", title, lines, log="y")
        for title, lines in zip(titles, boxes.values(), strict=True)
    ]
    findings.study.add("Table 1 and Figure 11", text, *charts, table=table)


def reproduce(findings: Findings) -> None:
    """Run every experiment."""
    study, names = findings.study, [*_POLICIES.values(), "formation"]
    files = [share() / "models" / f"{name}.npz" for name in (*names[:2], "formation_waffle_pi")]
    if findings.retrain:
        files = findings.run(
            "Training",
            _train,
            [(name, findings.seed, findings.folder, findings.resume) for name in names],
        )
    paths, run = dict(zip(_POLICIES, files, strict=False)), model_based()
    settled = DT * (np.flatnonzero(abs(run["error"]).max(1) > 0.01)[-1] + 1)
    findings.record("model_based_convergence_s", 7, settled)
    text = f"With (17) corrected, every distance is within 1 cm after {settled:.2f} s."
    study.add("Figure 3: the distance law", text, *_charts(run))
    lines = []
    for label, path in paths.items():
        about = load_imitator(path).training
        lines.append(
            Line(label, np.linspace(0, about["updates"], len(about["loss"])), about["loss"])
        )
    findings.record("plain_final_loss", 0.009, lines[-1].y[-1])
    text = "The improved policy's loss steps up whenever states of its own are added."
    study.add("Figure 7: training", text, Chart("updates", "Euclidean loss (m/s)", lines, log="y"))
    for figure, (title, spacing, heading, turn) in _CASES.items():
        runs = _runs(paths["improved"], 1, findings.seed, 11, figure)
        runs.trials.spacings[:], runs.trials.headings[:] = spacing, heading
        history = runs.drive(load_imitator(paths["improved"]), 40, turn)
        seconds = judge(history, runs.trials.spacings)["convergence"][0]
        findings.record(f"figure_{figure}_convergence_s", {8: 6, 9: 20, 10: 15}[figure], seconds)
        text = f"The improved policy, at {spacing:g} m. It is within 5% from {seconds:.1f} s on."
        study.add(
            f"Figure {figure}: {title}", text, *_charts({k: v[:, 0] for k, v in history.items()})
        )
    _statistics(findings, paths)
    compare_laws(findings, files[2])
