"""Baxter's conventions and the safety rules, free of ROS."""
