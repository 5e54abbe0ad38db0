# PPO alone, which leaves the estimates of the poses as they are:
#   train --from POLICY --config config/reinforcement.yaml
version: 2
training:
  steps: 32768
  easier: 0
  ppo: {share: 1}
