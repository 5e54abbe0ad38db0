# What `train --from` changes in training.yaml. A file given as `config` applies on top.
# A policy of the article's design takes only `steps` from here, and the rest from paper.yaml.
version: 2
training:
  steps: 40000
  imitation: {learning_rate: 2e-3, reuse: 5, expert_until: 0.2}
  ppo: {share: 0}
