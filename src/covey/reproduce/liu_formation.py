"""Liu et al.'s Figures 8, 9, 10 and 12: the formation among obstacles, with and without IEC."""

import math

import numpy as np

from covey.jit import Array
from covey.report.recording import Recording
from covey.report.study import Chart, Line
from covey.reproduce.findings import Findings
from covey.reproduce.integrators import drift, tracking_errors
from covey.scenario.fleet import load_scenario
from covey.scenario.policy_file import load_policy
from covey.scenario.scenery import Body
from covey.sim.mission import Mission

_WITHOUT = "control.without=[estimator]"
_OPEN = "world.obstacles=[]"
# The last seconds of a mission's cruise, in which its error is measured.
_SETTLED = slice(-900, -300)


def _mission(name: str, seed: int, *changes: str) -> Recording:
    return Mission(load_scenario(name, changes), load_policy(), "paper", seed).run()


def _outline(body: Body) -> Line:
    x, y, radius = body.edges[:, 0], body.edges[:, 1], body.edges[0, 4]
    if radius:
        angles = np.linspace(0, math.tau, 24)
        x, y = x + radius * np.cos(angles), y + radius * np.sin(angles)
    return Line("", x, y, style="shape")


def _errors(run: Recording) -> Chart:
    names, times, theta = run.scenario.names, run.times, run.scenario.file.formation.gains.theta
    lines = [Line(names[k], times, run.samples["error"][:, k], colour=k) for k in (1, 2, 3)]
    bound = run.scenario.design.error_bounds(theta).max()
    lines.append(Line("bound (57)", times[[0, -1]], [bound] * 2, style="dash", colour=7))
    return Chart("time (s)", "tracking error (m)", lines, log="y")


def _settled(run: Recording) -> float:
    return float(np.median(run.samples["error"][_SETTLED, 1:]))


def _ending(run: Recording) -> str:
    result = run.result
    return (
        f"Outcome: {result['outcome']} after {result['time']:.0f} s, with {result['contacts']} "
        f"contacts; the median error over half a minute near the end is {_settled(run):.4f} m."
    )


def _ideal(graph: str, slope: float, level: float, compensate: bool) -> Array:
    errors = tracking_errors(
        graph, lambda t: level + slope * t, compensate, drift, 0.283, 0.002, 120
    )
    return errors.max(1)[::50]


def formation(findings: Findings) -> None:
    """Add the formation's figures."""
    study, seed, name = findings.study, findings.seed, "paper_10m_random"
    run, pure, plain = (_mission(name, seed, *keys) for keys in ((), (_OPEN,), (_WITHOUT,)))
    sudden = _mission("paper_10m_unexpected", seed)
    lines = [_outline(body) for body in run.bodies]
    for k, robot in enumerate(run.scenario.names):
        lines.append(Line(robot, run.samples["x"][:, k], run.samples["y"][:, k], colour=k))
        label = "no obstacles" * (k == 3)
        lines.append(Line(label, pure.samples["x"][:, k], pure.samples["y"][:, k], None, "dot", 7))
    text = "The paper's starts, 10 m square and gains, on Waffle Pis under the paper's stack. "
    study.add(
        "Figures 8 and 9: random obstacles",
        text + _ending(run),
        Chart("x (m)", "y (m)", lines, True),
        _errors(run),
    )
    study.add("Figure 12: unexpected obstacles", _ending(sudden), _errors(sudden))
    bound = run.scenario.design.error_bounds(run.scenario.file.formation.gains.theta).max()
    verdict = "does not reproduce" if _settled(plain) < bound else "reproduces"
    text = f"The claim that the error is then unbounded {verdict}. {_ending(plain)}"
    study.add("Figure 10: without IEC", text, _errors(plain))
    findings.record("arrived_random", 1, run.result["outcome"] == "arrived")
    findings.record("arrived_unexpected", 1, sudden.result["outcome"] == "arrived")
    findings.record("bounded_without_iec", 0, _settled(plain) < bound)
    findings.record("error_with_iec_m", None, _settled(run))
    findings.record("error_without_iec_m", None, _settled(plain))

    cases = [("star", 0.0, 0.5), ("ring", 0.01, 0.0)]
    ideal = findings.run(
        "Ablation", _ideal, [(*case, flag) for case in cases for flag in (True, False)]
    )
    pushed = (name, seed, _OPEN, "faults.drift=[-0.1, 0]")
    robots = [_mission(*pushed), _mission(*pushed, _WITHOUT)]
    times = np.arange(len(ideal[0])) * 0.1
    conditions = {
        "steady_push": ("Integrators, pushed at 0.5 m/s", [(times, e) for e in ideal[:2]]),
        "growing_push": ("Integrators, pushed at 0.01 t m/s", [(times, e) for e in ideal[2:]]),
        "robot_drift": (
            "Waffle Pis, pushed at 0.1 m/s",
            [
                (r.times[: _SETTLED.stop], r.samples["error"][: _SETTLED.stop].max(1))
                for r in robots
            ],
        ),
    }
    table, charts = [["Condition", "Final error with IEC (m)", "Without"]], []
    for key, (title, curves) in conditions.items():
        ends = [float(np.mean(errors[-50:])) for _, errors in curves]
        findings.record(f"{key}_with_iec_m", None, ends[0])
        findings.record(f"{key}_without_iec_m", None, ends[1])
        table.append([title, *(f"{end:.4f}" for end in ends)])
        pair = [Line(label, *curve) for label, curve in zip(("IEC", "none"), curves, strict=True)]
        charts.append(Chart(f"time (s): {title}", "worst error (m)", pair, log="y"))
    text = (
        "The plain law is input-to-state stable, so a bounded disturbance leaves a bounded error. "
        "IEC removes the offset that a slow one leaves. Only an unbounded disturbance makes the "
        "plain law's error grow."
    )
    study.add("Where IEC does matter", text, *charts, table=table)
