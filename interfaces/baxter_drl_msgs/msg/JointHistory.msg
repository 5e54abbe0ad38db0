# Five frames 0.1 s apart, oldest first. Each holds 14 angles (rad) and 2 gripper positions
# (0 open, 255 closed), in the action's order.
int64 time  # of the newest frame
float32[80] frames
