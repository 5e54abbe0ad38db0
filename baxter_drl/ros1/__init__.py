"""A ROS 1 client for the link to the robot. It needs no installation of ROS 1 or ROS 2."""
