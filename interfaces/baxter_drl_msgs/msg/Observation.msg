# Exactly what the policy was given in one tick.
uint32 episode
uint32 tick
int64 time  # as in the action
sensor_msgs/Image left
sensor_msgs/Image right
float32[80] frames  # as in JointHistory
