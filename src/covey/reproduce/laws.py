"""The three formation laws on the same Waffle Pis, through the whole safe stack."""

import json
from itertools import product
from pathlib import Path

import numpy as np

from covey.reproduce.findings import Findings
from covey.scenario.fleet import load_scenario
from covey.scenario.policy_file import load_policy
from covey.sim.mission import Mission
from covey.sim.triangles import draw_trials

_RUNS, _SECONDS = 16, 60
_NEEDS = {
    "iec": ("a pose in a shared frame", "10 messages a second"),
    "distance": ("lidar, heading, rough starts", "optional"),
    "learned": ("lidar, heading", "none"),
}
_CONDITIONS = {
    "nominal": (),
    "noise": ("lidar.noise=0.03", "faults.report_error=0.1"),
    "model_error": ("faults.drift=[0, -0.03]",),
    "radio_loss": ("faults.radio_outages=[[20, 100]]",),
}


def _runs(law: str, condition: str, seed: int, policy: Path) -> list[tuple[float, float, bool]]:
    """Return each run's final relative error, its last time outside 5%, and whether it touched."""
    trials, actor, rows = (
        draw_trials(np.random.default_rng([seed, 12]), _RUNS, 1.6, np.ones(1)),
        load_policy(),
        [],
    )
    shape = {"law": law, "spacing": 1.0} | {
        "iec": {"shape": "circle"},
        "learned": {"policy": str(policy.resolve())},
    }.get(law, {})
    for k, starts in enumerate(trials.starts.tolist()):
        robots = [{"name": f"tb3_{n}", "start": start} for n, start in enumerate(starts)]
        velocity = [[time, 0.2, trials.headings[k]] for time in (0, _SECONDS)]
        keys = {
            "robots": robots,
            "formation": shape,
            "world": {},
            "mission": {"velocity": velocity, "timeout": _SECONDS + 0.1},
        }
        changes = [
            *(f"{key}={json.dumps(value)}" for key, value in keys.items()),
            *_CONDITIONS[condition],
        ]
        run = Mission(load_scenario("triangle", changes), actor, "safe", seed + k).run()
        points = run.samples["x"] + 1j * run.samples["y"]
        errors = abs(abs(points - np.roll(points, 1, 1)) - 1)
        moved = abs(points[-1] - points[len(points) // 2]).min() > 0.05 * _SECONDS
        outside = run.times[errors.max(1) > 0.05].max(initial=0)
        rows.append(
            (errors[-400:].mean() if moved else np.inf, outside, run.result["contacts"] > 0)
        )
    return rows


def compare_laws(findings: Findings, policy: Path) -> None:
    """Add the table. `policy` is the learned law's, for Waffle Pis."""
    cases = list(product(_NEEDS, _CONDITIONS))
    done = dict(
        zip(
            cases,
            findings.run("Laws", _runs, [(*case, findings.seed, policy) for case in cases]),
            strict=True,
        )
    )
    table = [
        [
            "Law",
            "Senses",
            "Radio",
            "Convergence",
            "Error",
            "With noise",
            "Pushed",
            "Radio lost",
            "Contacts",
        ]
    ]
    for law, needs in _NEEDS.items():
        runs = np.array([done[law, condition] for condition in _CONDITIONS])
        errors, seconds = np.median(runs[..., 0], 1), np.median(runs[0, :, 1])
        for condition, error in zip(_CONDITIONS, errors, strict=True):
            findings.record(f"{law}_error_{condition}", None, error)
        findings.record(f"{law}_convergence_s", None, seconds)
        cells = [f"{error:.1%}" if np.isfinite(error) else "stops" for error in errors]
        table.append([law, *needs, f"{seconds:.1f} s", *cells, f"{runs[..., 2].sum():.0f}"])
    text = (
        f"A 1 m triangle at 0.2 m/s from {_RUNS} random starts. Errors are medians of the mean "
        "error of the sides over the last 20 s. Noise is 3 cm in the lidar and 10 cm in reported "
        "positions; two robots are pushed sideways at 3 cm/s; the radio fails for good at 20 s."
    )
    findings.study.add("The three laws", text, table=table)
