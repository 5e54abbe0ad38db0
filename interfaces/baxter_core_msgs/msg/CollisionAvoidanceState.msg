std_msgs/Header header
bool other_arm
string[] collision_object
