# PPO straight from the cameras, with no teacher, on the nominal workcell at `loose`.
version: 2
task:
  level: loose
  camera: {pixels: 32}
training:
  warm_start: none
  randomize: false
  steps: 2000000
  round_steps: 8192
  validation_episodes: 16
  ppo: {share: 1, observation: cameras}
