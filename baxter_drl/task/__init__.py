"""The assembly task itself, free of ROS, simulators and torch."""
