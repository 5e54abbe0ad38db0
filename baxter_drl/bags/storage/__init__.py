"""The file formats: rosbag2's MCAP and sqlite3, and ROS 1's bags."""
