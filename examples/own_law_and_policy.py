"""Plug in your own formation law and avoidance policy: python examples/own_law_and_policy.py."""

import numpy as np

from covey import api


def proportional(follower: api.Situation) -> np.ndarray:
    """Move with the slot, and toward it."""
    return follower.slot_velocity + 0.8 * (follower.slot - follower.position)


def head_for_the_goal(observations: np.ndarray) -> np.ndarray:
    """Turn to the goal, and slow down for the turn. The route and the filter do the rest."""
    bearing = observations[:, 25]
    return np.column_stack([0.26 * np.cos(bearing).clip(0), 2 * bearing])


for label, own in (("covey's", {}), ("yours", {"law": proportional, "policy": head_for_the_goal})):
    result = api.run("clutter", seed=1, **own).result
    print(f"{label}: {result['outcome']}, {result['formation_rms']:.2f} m from the slots (RMS)")
