# A second real Baxter's arm mounts. robot_a.yaml names the sources.
version: 2
task:
  arm_mounts:
    left: {xyz: [0.025565, 0.219653, 0.107808], rpy: [0.000066, 0.003229, 0.778479]}
    right: {xyz: [0.025133, -0.219709, 0.109039], rpy: [-0.001943, 0.003460, -0.785951]}
