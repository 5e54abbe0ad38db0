"""Two-arm assembly for Baxter, learnt from its hand cameras and joint angles."""

import gymnasium

from baxter_drl.telemetry import disable_telemetry

__version__ = "0.1.0"

disable_telemetry()
gymnasium.register(
    "BaxterAssembly-v0",
    entry_point="baxter_drl.envs.single:AssemblyEnv",
    vector_entry_point="baxter_drl.envs.vector:AssemblyVectorEnv",
)
