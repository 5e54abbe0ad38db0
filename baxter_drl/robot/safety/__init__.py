"""The guard and its rules, free of ROS."""
