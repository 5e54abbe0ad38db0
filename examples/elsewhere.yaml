# Joins the parts 10 cm further left. Name this file in every command that is to compute the term:
#   baxter-drl train --from pretrained --config examples/elsewhere.yaml --out runs/elsewhere
#   baxter-drl evaluate --policy runs/elsewhere --config examples/elsewhere.yaml
version: 2
task:
  own_rewards:
    - {function: "examples.elsewhere:joining_point", weight: 100}
training:
  steps: 49152
  ppo: {share: 0.67}
