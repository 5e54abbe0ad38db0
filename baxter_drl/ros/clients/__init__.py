"""The ROS side of the commands `robot`, `fault`, `check` and `calibrate`."""
