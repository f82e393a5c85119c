"""Liu et al.'s own model: single integrators under the IEC law, from the paper's starts."""

from collections.abc import Callable

import numpy as np

from covey.control.estimator import estimate
from covey.control.formation import formation_error, formation_law
from covey.control.graph import adjacency, named_edges
from covey.control.signals import MESSAGE
from covey.jit import Array, records

SQUARE = np.array([[0, 0], [0, 1], [-1, 1], [-1, 0]], float)


def drift(x: Array) -> Array:
    """Return h of equation (62)."""
    return 0.02 * np.column_stack([np.sin(x[:, 0] / 2) + 2, np.cos(x[:, 1] / 2) + 2])


def tracking_errors(
    graph: str,
    disturbance: Callable[[float], float],
    compensate: bool,
    h: Callable[[Array], Array] = np.zeros_like,
    w_bar: float = 0.0,
    dt: float = 0.01,
    duration: float = 200.0,
) -> Array:
    """Return the followers' errors (steps, 3), each pushed along x by `disturbance(t)`."""
    linked, offsets, ages = adjacency(named_edges(graph, 4), 4), 10 * SQUARE, np.zeros(4)
    x = np.array([[-3, -18], [-8, -18], [-13, -18], [-18, -18]], float)
    x_hat, f_hat, u, history = x.copy(), np.zeros((4, 2)), np.zeros((4, 2)), []
    heard = records(4, MESSAGE)
    heard["holding"] = 1
    for time in np.arange(0, duration, dt).tolist():
        errors = x - x[0] - offsets
        heard["error_x"], heard["error_y"] = errors.T
        for i in (1, 2, 3):
            dx, dy, _ = formation_error(errors[i, 0], errors[i, 1], linked[i], heard, ages)
            fx, fy = compensate * f_hat[i]
            u[i] = formation_law(dx, dy, fx, fy, 6.0, w_bar, 0.0)
        x_hat, f_hat = estimate(x_hat, f_hat, x, h(x_hat) + u, 9.0, 0.3, dt)
        x += dt * (h(x) + u)
        x[1:, 0] += dt * disturbance(time)
        history.append(x - x[0] - offsets)
    return np.linalg.norm(history, axis=2)[:, 1:]
