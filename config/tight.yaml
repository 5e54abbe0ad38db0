# Takes a policy for `standard` on to `tight`: train --from POLICY --config config/tight.yaml
version: 2
task:
  level: tight
training:
  steps: 294912
  easier: 0
  episode_steps: 250
  imitation: {learning_rate: 2e-3, reuse: 3, expert_until: 0.1}
  # Time counts for less, and force and failures for more, than at `standard`.
  ppo: {share: 0.5, discount: 0.997, noise: 0.25, force_penalty: 1, failure_penalty: 20}
