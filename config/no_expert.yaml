# What `training.warm_start: none` changes in the defaults. The file that sets it applies on top.
version: 2
task:
  # At their usual weights, a step of approach pays too little beside the noise of the finish.
  reward: {grasp_approach: 20, assembly_approach: 6}
training:
  warm_start: none
  steps: 458752
  ppo: {share: 0.75, noise: 0.7, grip_exploration: 0.015, curriculum: 0.8, kl: 0.04}
