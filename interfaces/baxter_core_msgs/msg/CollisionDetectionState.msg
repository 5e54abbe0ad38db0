std_msgs/Header header
bool collision_state
