# What `train --from` changes in adaptation.yaml, for a robot whose `task.dynamics` the policy does
# not cover. Its state policy gets a new warm start. A file given as `config` applies on top.
version: 2
training:
  steps: 65536
  episode_steps: 250
  imitation: {reuse: 3}
  ppo: {share: 0.3}
