"""What a seed decides: the layout, the imperfections of the robot, and the appearance."""
