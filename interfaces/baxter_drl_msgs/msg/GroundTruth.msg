# What only a simulator knows. Poses are in the base frame.
int64 time
float64[14] joints           # true angles, rad
float64[2] gaps              # between the finger pads, m
geometry_msgs/Pose[2] parts  # socket, peg
float64 table_height
bool protective_stop         # the robot's collision avoidance or squish stop acts
float64[2] hand_forces       # the peak contact force on each hand in the last step, N
