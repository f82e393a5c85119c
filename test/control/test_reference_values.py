"""Equations (27) to (36), (56) and (57) against values worked out independently."""

import numpy as np
import pytest

from covey.control.gains import Design, switching_gain
from covey.control.graph import adjacency, named_edges
from covey.reproduce.integrators import SQUARE as SHAPE
from covey.reproduce.integrators import drift, tracking_errors

GAINS = {"simulation": (6, 9, 0.3), "hardware": (5, 6, 0.4)}


def graph(name, count=4):
    return adjacency(named_edges(name, count), count)


def settle(*run, dt=0.01, **keys):
    """Each follower's worst error in the last 63 s."""
    return tracking_errors(*run, dt=dt, **keys)[-round(63 / dt) :].max(0)


@pytest.mark.parametrize(
    ("disturbance", "with_iec", "without"),
    [
        (lambda t: 0.1, 0, 0.01667),
        (lambda t: 0.5, 0, 0.08333),
        (lambda t: 0.5 * np.sin(0.1 * t), 0.02644, 0.08332),
        (lambda t: 0.5 * np.sin(t), 0.08145, 0.08227),
    ],
)
def test_star_without_drift(disturbance, with_iec, without):
    assert settle("star", disturbance, True).max() == pytest.approx(with_iec, abs=1e-5)
    assert settle("star", disturbance, False).max() == pytest.approx(without, abs=1e-5)


@pytest.mark.parametrize(
    ("rate", "compensate", "expected", "within"),
    [(0.1, True, 0, 1e-3), (0.1, False, 0.0403, 1e-4), (1, True, 0.0383, 1e-4)],
)
def test_star_with_the_published_drift_and_switching(rate, compensate, expected, within):
    worst = settle(
        "star", lambda t: 0.5 * np.sin(rate * t), compensate, drift, 0.283, dt=0.002, duration=120
    )
    assert worst.max() == pytest.approx(expected, abs=within)


def test_ring_offset_without_the_estimator():
    assert settle("ring", lambda t: 0.5, False) == pytest.approx([0.125, 0.16667, 0.125], abs=1e-5)


@pytest.mark.parametrize(
    ("name", "spectrum", "k", "decay", "bound", "rate"),
    [
        ("star", (1, 1), (3.50, 2.71), (0.105, 0.120), (13.8, 11.2), (4.5, 3.0)),
        ("ring", (0.586, 3.414), (3.62, 2.84), (0.105, 0.120), (13.8, 11.2), (10.2, 8.5)),
        ("chain", (0.198, 3.247), (4.65, 3.87), (0.0325, 0.0273), (42.9, 40.6), (9.7, 8.1)),
        ("complete", (1, 4), (3.54, 2.76), (0.105, 0.120), (9.8, 7.9), (12, 10)),
    ],
)
def test_theorem_1(name, spectrum, k, decay, bound, rate):
    for n, gains in enumerate(GAINS.values()):
        design = Design(graph(name), *gains, eta=0.01, w_bar=0, rate=20)
        assert design.spectrum == pytest.approx(spectrum, abs=1e-3)
        assert design.k_needed == pytest.approx(k[n], abs=0.005)
        assert design.gamma_needed == pytest.approx((4.88, 4.27)[n], abs=0.005)
        assert design.decay == pytest.approx(decay[n], abs=1e-4)
        assert design.error_bounds(1).max() == pytest.approx(bound[n], abs=0.05)
        assert design.rate_needed == pytest.approx(rate[n], abs=0.05)
        assert design.violations() == []


def test_switching_gain():
    assert switching_gain(0, 0.01, 10 * SHAPE) == pytest.approx(0.283, abs=5e-4)
    assert switching_gain(0, 0.01, 1.25 * SHAPE) == pytest.approx(0.035, abs=5e-4)


@pytest.mark.parametrize("name", ["star", "ring", "chain", "complete"])
@pytest.mark.parametrize("count", [2, 4, 9])
def test_suggested_gains_pass(name, count):
    design = Design(graph(name, count), k=1, gamma=1, iota=1.5, eta=0.01, w_bar=0.05, rate=10)
    assert len(design.violations()) == 3
    assert design.suggestion().violations() == []
