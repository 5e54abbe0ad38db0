# The article's method, as a baseline: Figure 5 at 512 pixels, and PPO alone on the seven reward
# terms. docs/training.md lists how the default departs from it.
version: 2
task:
  camera: {pixels: 512}
training:
  warm_start: none
  steps: 10000000
  round_steps: 512  # a step's images take 1.5 MB
  episode_steps: 256
  validation_episodes: 8
  easier: 0
  network:
    design: article
    channels: [16, 32, 32]
    image_features: 32  # channels of the closing 1 x 1 convolution
    proprioception: [512, 1024, 1024, 512]
    trunk: [1024]
    tokens_per_arm: 2
    token_size: 128
    head: [512, 256, 256, 256]
    critic: [512, 256, 256, 256]
  ppo:
    share: 1
    observation: cameras
    kl: 0.02
    clip: 0.2
    batch: 32
    epochs: 4
    first_learning_rate: 2.5e-5
    learning_rate: 1e-3
    critic_learning_rate: 1e-4
    discount: 0.99
    gae_lambda: 0.95
    noise: 0.4  # rad/s
    curriculum: 0
    retries: 0
    force_penalty: 0
    failure_penalty: 0
    acceleration_penalty: 0
