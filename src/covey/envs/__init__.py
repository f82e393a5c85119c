"""Importing this registers `covey/Avoid-v0` with Gymnasium."""

import gymnasium

gymnasium.register(
    "covey/Avoid-v0",
    entry_point="covey.envs.avoid:AvoidEnv",
    vector_entry_point="covey.envs.avoid:AvoidVectorEnv",
)
