# A real Baxter's arm mounts, from a published dump of its robot_description. The two dumps are in
# Hull-Robotics-Society/baxter-ros2-bridge and yunusdanabas/baxter_ros2_jazzy.
version: 2
task:
  arm_mounts:
    left: {xyz: [0.025561, 0.219439, 0.107795], rpy: [-0.000169, 0.010101, 0.785825]}
    right: {xyz: [0.025596, -0.220211, 0.108740], rpy: [-0.005095, 0.010388, -0.781675]}
