"""Trains a policy, then scores it in Gazebo through the graph."""

from baxter_drl.ros.launch.ros2_launch import create_launch_description


def generate_launch_description():
    """Return the description that `ros2 launch` runs."""
    return create_launch_description("sim_training")
