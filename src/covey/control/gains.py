"""Theorem 1's conditions on the gains, its error bound, and stability at the control rate."""

import math
from dataclasses import dataclass, replace

import numpy as np

from covey.control.formation import BOUNDARY_LAYER
from covey.control.graph import follower_laplacian
from covey.jit import Array


@dataclass(frozen=True)
class Design:
    """Gains on a connected graph with at least one follower, sampled at `rate`."""

    linked: Array
    k: float
    gamma: float
    iota: float
    eta: float
    w_bar: float
    rate: float

    @property
    def spectrum(self) -> tuple[float, float]:
        """The least and greatest eigenvalues of L1."""
        values = np.linalg.eigvalsh(follower_laplacian(self.linked))
        return float(values[0]), float(values[-1])

    @property
    def k_needed(self) -> float:
        """The right side of (34)."""
        least, greatest = self.spectrum
        return math.sqrt(2) * self.eta * greatest / least**2 + 1 / self.iota + self.iota / 2

    @property
    def gamma_needed(self) -> float:
        """The right side of (35)."""
        return self.eta + self.iota**2 + 1.5 * self.iota + 1 / self.iota + 1

    @property
    def iota_limit(self) -> float:
        """The right side of (36)."""
        return 1 / (self.eta**2 + 1)

    @property
    def rate_needed(self) -> float:
        """The rate below which Euler steps diverge, counting the slope of the smoothed (29)."""
        return max((self.k + self.w_bar / BOUNDARY_LAYER) * self.spectrum[1], self.gamma) / 2

    @property
    def decay(self) -> float:
        """The rate a-tilde of (56)."""
        least, greatest = self.spectrum
        return min(
            2 * (self.k - self.k_needed) * least**2 / greatest,
            2 * (self.gamma - self.gamma_needed),
            self.iota * (1 - self.iota / self.iota_limit) / 2,
        )

    def error_bounds(self, theta: float) -> Array:
        """Return each follower's ultimate bound from (57), for disturbances changing at `theta`."""
        spread = np.diag(np.linalg.inv(follower_laplacian(self.linked)))
        bounds: Array = theta * np.sqrt(2 * len(spread) * spread / (self.decay * self.iota))
        return bounds

    def violations(self) -> list[str]:
        """Return the conditions that fail."""
        checks = (
            (self.k > self.k_needed, f"(34) needs k > {self.k_needed:.3g}"),
            (self.gamma > self.gamma_needed, f"(35) needs gamma > {self.gamma_needed:.3g}"),
            (self.iota < self.iota_limit, f"(36) needs iota < {self.iota_limit:.4g}"),
            (self.rate > self.rate_needed, f"stability needs over {self.rate_needed:.3g} Hz"),
        )
        return [text for holds, text in checks if not holds]

    def suggestion(self) -> "Design":
        """Return a design that passes, at the same rate if there is one."""
        options = []
        for share in (0.4, 0.6, 0.8):
            base = replace(self, iota=float(f"{share * self.iota_limit:.2g}"))
            k, gamma = (math.ceil(11 * need) / 10 for need in (base.k_needed, base.gamma_needed))
            tuned = replace(base, k=k, gamma=gamma)
            options.append(replace(tuned, rate=max(self.rate, math.ceil(1.2 * tuned.rate_needed))))
        return min(options, key=lambda option: option.rate)


def switching_gain(w: float, eta: float, offsets: Array) -> float:
    """Return w-bar = w + sqrt(2) eta |d|."""
    return w + math.sqrt(2) * eta * float(np.linalg.norm(offsets))
