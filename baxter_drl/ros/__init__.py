"""Everything that imports ROS, and the launches."""
