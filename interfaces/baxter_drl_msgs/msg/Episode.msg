# What the runner wants, repeated as its heartbeat. Every time in this package is in
# nanoseconds: simulated time when the simulator runs in step with the policy, and this machine's
# steady clock otherwise.
uint32 id     # rises with every request
uint32 number # of a run, as in episodes.csv
string mode   # idle, prepare, run, release, untuck or measure
bool rearm    # clears a stop of the guard
int64 start   # observations from before this time belong to another episode
int64 time
