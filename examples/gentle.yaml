# Slows the joining of the parts. Name this file in every command that is to compute the term:
#   baxter-drl train --from pretrained --config examples/gentle.yaml --out runs/gentle
#   baxter-drl evaluate --policy runs/gentle --config examples/gentle.yaml
version: 2
task:
  own_rewards:
    - {function: "examples.gentle:joining_speed", weight: -200}
training:
  steps: 49152
  ppo: {share: 0.67}
