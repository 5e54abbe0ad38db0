# The monitor's view of an episode, after each tick.
uint32 episode
uint32 tick
int64 time
string[] terms
float64[] rewards  # of this tick, a value for each term
float64[] totals   # of the episode so far
string phase       # reach, carry, hover or insert
string ending      # empty while the episode goes on
