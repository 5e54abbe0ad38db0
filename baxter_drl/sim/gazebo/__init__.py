"""The Gazebo simulator."""
