"""The actor's 28 inputs, the same in training and on a robot."""

import math

from covey.control.plane import norm, wrap
from covey.jit import Array, compiled

SECTORS = 24
SIZE = SECTORS + 4
RANGE_SCALE = 3.5
# A farther goal is shown at this distance, so that no mission leaves the range of training.
GOAL_HORIZON = 3.0
LAYOUT = (*(f"range_{k}" for k in range(SECTORS)), "goal_distance", "goal_bearing", "v", "w")


@compiled
def sector_of(bearing: float) -> int:
    """Return the sector that holds a bearing. Sector 0 is centred straight ahead."""
    return math.floor(bearing * (SECTORS / math.tau) + 0.5 + 1e-6) % SECTORS


@compiled
def see(observation: Array, bearing: float, distance: float) -> None:
    """Lower the sector that holds `bearing` to `distance`."""
    sector = sector_of(bearing)
    observation[sector] = min(observation[sector], distance / RANGE_SCALE)


@compiled
def begin(observation: Array, dx: float, dy: float, yaw: float, v: float, w: float) -> None:
    """Start an observation with empty sectors, the vector to the goal and the last command."""
    for sector in range(SECTORS):
        observation[sector] = 1.0
    observation[SECTORS] = min(norm(dx, dy), GOAL_HORIZON)
    observation[SECTORS + 1] = wrap(math.atan2(dy, dx) - yaw)
    observation[SECTORS + 2] = v
    observation[SECTORS + 3] = w
