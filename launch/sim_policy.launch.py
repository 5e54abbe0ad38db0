"""Runs a policy in simulation through the graph."""

from baxter_drl.launching.ros import describe


def generate_launch_description():
    return describe("sim_policy")
