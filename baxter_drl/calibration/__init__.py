"""Setting up a real workcell: parts to print, the board, and calibration. Free of ROS."""
