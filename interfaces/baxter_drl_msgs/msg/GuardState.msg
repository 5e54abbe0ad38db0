uint32 episode
string state     # idle, preparing, ready, running or stopped
bool busy        # with the request of that episode
bool failed      # at that request
string reason    # why the guard stopped the arms
int64 answered   # the time in the newest action that was commanded
int64 commanded  # when its first command had gone out, on the steady clock
bool protective_stop  # the reason is the robot's collision avoidance or squish stop
float32[2] hand_forces  # N over the readings before the motion, when another field last changed
