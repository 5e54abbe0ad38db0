# A short route to Figure 5's network at 512 pixels, on the nominal workcell at `loose`. It first
# imitates the warm start through a fixed ResNet. PPO then trains all of its weights.
version: 2
task:
  level: loose
  camera: {pixels: 512}
training:
  randomize: false
  steps: 43008
  round_steps: 1024
  batch: 256
  validation_episodes: 16
  easier: 0
  network:  # as in paper.yaml
    design: article
    channels: [16, 32, 32]
    image_features: 32
    proprioception: [512, 1024, 1024, 512]
    trunk: [1024]
    tokens_per_arm: 2
    token_size: 128
    head: [512, 256, 256, 256]
    critic: [512, 256, 256, 256]
  imitation: {trains_images: false, learning_rate: 2e-3, reuse: 12, memory_rounds: 40, expert_until: 0.6, mistakes: 0.05, fumbles: 0.03}
  ppo:
    observation: cameras
    share: 0.048
    round_steps: 512
    batch: 64
    epochs: 1
    first_learning_rate: 2e-6
    learning_rate: 1e-5
    critic_learning_rate: 1e-4
    noise: 0.05  # rad/s
    retries: 0
