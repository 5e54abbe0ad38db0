# Trades some reliability for speed at `standard`: train --from POLICY --config config/quick.yaml
version: 2
training:
  steps: 65536
  easier: 0
  second_worth: 0.2
  ppo: {share: 0.75, discount: 0.98, failure_penalty: 5, retries: 0}
