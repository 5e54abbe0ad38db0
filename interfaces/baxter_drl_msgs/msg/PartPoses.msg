# The network's estimate of where the parts are.
int64 time
float32[16] readings               # the joints and grippers at that time
geometry_msgs/Pose socket_in_hand  # its grasp frame in left_gripper
geometry_msgs/Pose peg_in_hand     # its grasp frame in right_gripper
geometry_msgs/Pose peg_in_socket   # the peg's tip at the bore's mouth, x pointing out of the bore
