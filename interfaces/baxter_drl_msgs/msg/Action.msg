uint32 episode
uint32 tick
int64 time              # of the observation that this action answers
float32[14] velocities  # rad/s; left, then right; each s0 s1 e0 e1 w0 w1 w2
float32[2] grippers     # 0 open, 255 closed
