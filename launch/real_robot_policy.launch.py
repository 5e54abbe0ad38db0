"""Runs a policy on the robot, or on its stand-in."""

from baxter_drl.launching.ros import describe


def generate_launch_description():
    return describe("real_robot_policy")
