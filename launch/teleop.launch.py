"""Keyboard control, in simulation or on the robot."""

from baxter_drl.ros.launch.ros2_launch import create_launch_description


def generate_launch_description():
    """Return the description that `ros2 launch` runs."""
    return create_launch_description("teleop")
