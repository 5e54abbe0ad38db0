version: 2
task:
  level: standard
  levels:
    loose: {clearance: 0.008, chamfer: 0.0, turn_degrees: 0.0}
    standard: {clearance: 0.004, chamfer: 0.0, turn_degrees: 30.0}
    tight: {clearance: 0.001, chamfer: 0.001, turn_degrees: 45.0}
  controller: onboard
  arm_mounts:
    left:
      xyz: [0.02546, 0.21975, 0.10835]
      rpy: [0.0017, 0.0068, 0.783]
    right:
      xyz: [0.02546, -0.21975, 0.10835]
      rpy: [-0.0017, 0.0068, -0.783]
  table:
    centre: [0.78, 0.0]
    size: [0.9, 1.4]
    height: -0.175
    colour: [0.72, 0.66, 0.56]
  socket:
    colour: [0.15, 0.35, 0.85]
    density: 600.0
    boxes:
    - centre: [0.0, 0.0, 0.022]
      size: [0.06, 0.025, 0.044]
    - centre: [0.0435, 0.0, 0.022]
      size: [0.027, 0.02, 0.02]
    cylinders: []
    mate: [0.1, 0.0, 0.022]
    grasp:
      point: [0.0, 0.0, 0.02]
      width: 0.025
      lean_degrees: 24.0
    start:
      centre: [0.62, 0.27]
      size: [0.2, 0.1]
    bore: {shape: square, width: 0.02, depth: 0.04, wall: 0.003}
  peg:
    colour: [0.9, 0.3, 0.12]
    density: 600.0
    boxes:
    - centre: [0.0, 0.0, 0.022]
      size: [0.06, 0.025, 0.044]
    - centre: [0.065, 0.0, 0.022]
      size: [0.07, 0.02, 0.02]
    cylinders: []
    mate: [0.1, 0.0, 0.022]
    grasp:
      point: [0.0, 0.0, 0.02]
      width: 0.025
      lean_degrees: 24.0
    start:
      centre: [0.62, -0.27]
      size: [0.2, 0.1]
  assembly:
    point: [0.62, 0.0, 0.085]
    depth: 0.025
  start_pose: null
  workspace:
    low: [0.38, -0.52, -0.02]
    high: [0.88, 0.52, 0.4]
  max_steps: 20
  limits: {hand_speed: 0.25, joint_acceleration: 4.0, look_ahead: 0.3}
  pace: {reach: 3.0, descent: 3.9, turn: 3.0, carry: 2.6, damping: 0.45, table: 
      1.0, closing_height: 0.007, closing_offset: 0.45, clear: 0.012, waiting: 
      0.06, stride: 0.029}
  camera: {pixels: 32, view_degrees: 51.0}
  camera_mounts:
    left:
      shift: [0.0, 0.0, 0.0]
      rpy: [0.0, 0.0, 0.0]
    right:
      shift: [0.0, 0.0, 0.0]
      rpy: [0.0, 0.0, 0.0]
  reward: {grasp_approach: 1.0, grasp: 2.0, assembly_approach: 2.0, hover: 1.0, 
      finish: 10.0, workspace_penalty: -5.0, drop_penalty: -5.0}
  own_rewards: []
training:
  sim: mujoco
  seed: 0
  steps: 256
  minutes: null
  workers: 2
  ray: null
  warm_start: expert
  easier: 0.125
  any_colours: false
  round_steps: 64
  episode_steps: 20
  batch: 16
  validation_episodes: 2
  second_worth: 0.02
  network:
    design: compact
    channels: [4, 8]
    image_features: 16
    proprioception: [16]
    trunk: [16]
    tokens_per_arm: 2
    token_size: 8
    head: [16]
    critic: [16]
    state_policy: [16, 16]
    ends_in_state_policy: true
    normalizes_exposure: true
    shares_patches: true
  imitation: {learning_rate: 0.004, reuse: 1.0, memory_rounds: 2, expert_until: 
      0.3, noise: 0.3, mistakes: 0.15, fumbles: 0.1, new_look: 8, recorded: 0.1, 
      pose_weight: 1.0}
  ppo: {share: 0.25, observation: state, round_steps: 256, first_learning_rate: 
      0.0003, learning_rate: 0.003, critic_learning_rate: 0.002, kl: 0.02, batch: 
      32, epochs: 1, clip: 0.2, discount: 0.99, gae_lambda: 0.9, noise: 0.35, 
      grip_exploration: 0.0, curriculum: 0.3, retries: 0.4, pose_error: 1.0, 
      force_penalty: 0.3, failure_penalty: 12.0, acceleration_penalty: 0.02}
