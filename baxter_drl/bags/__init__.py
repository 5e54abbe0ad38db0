"""Writes and reads rosbag2 bags, without ROS."""
