"""Plays a bag through the nodes."""

from baxter_drl.ros.launch.ros2_launch import create_launch_description


def generate_launch_description():
    """Return the description that `ros2 launch` runs."""
    return create_launch_description("replay")
