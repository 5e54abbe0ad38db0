# Training. A file given as `config` needs only the keys that it changes.
version: 2
training:
  sim: mujoco    # where the rollouts come from: mujoco or gazebo
  seed: 0
  steps: 198656  # control steps to learn from, after the warm start; 16 steps without cameras count as one
  minutes: null  # a budget of wall time, used in place of steps
  workers: null  # rollout processes; null is one for each core
  ray: null      # the address of a Ray cluster to run them on, or auto for the one on this machine
  warm_start: expert  # PPO starts from a clone of the scripted expert; none uses no scripted action
  easier: 0.125  # of the environments are set at the next easier level, which the policy then serves too
  randomize: true      # false trains on the nominal workcell alone, and the robot refuses that policy
  any_colours: false   # true trains on parts of any colour, not just the configured ones, and needs more steps
  round_steps: 4096    # collected between two updates; each round ends with a checkpoint
  episode_steps: 150   # training and validation episodes are cut short here
  batch: 128           # of imitation
  validation_episodes: 128  # held out and at the task's level, to choose the best policy
  second_worth: 0.02        # of the success rate, in that choice

  network:
    design: compact         # or article, as in paper.yaml
    channels: [16, 24, 48]  # the ResNet's stem, then a halving and a residual block for each further entry
    image_features: 192
    proprioception: [128, 128]
    trunk: [256]  # between the encoders and the Transformer's tokens
    tokens_per_arm: 2
    token_size: 128
    head: [256]
    state_policy: [256, 128, 128]
    ends_in_state_policy: true  # false gives the motions from the head, which then imitates the state policy
    critic: [256, 192, 128]
    normalizes_exposure: true  # each image is divided by its mean
    shares_patches: true       # each arm also gets the other camera's features of where the parts meet

  imitation:
    learning_rate: 4e-3
    reuse: 3            # training samples for each collected step
    memory_rounds: 16   # rounds kept to draw samples from
    expert_until: 0.3   # the expert's share of the driving falls to zero by this part of the stage
    noise: 0.3          # the most that is added to executed motions, as a part of their speed
    mistakes: 0.15      # of the episodes miss the bore on purpose, for the policy to learn to back out
    fumbles: 0.1        # of the episodes miss a part on purpose, for it to learn to grasp again
    new_look: 8         # steps after which colours, light and scenery change; 0 for once an episode
    recorded: 0.1       # of the samples come from bags, with train --demos
    pose_weight: 1.0    # of the loss on the parts' poses
    trains_images: true # false keeps the ResNet as it is, and stores its outputs in place of images
    pretrained: false   # true starts a new network's perception from the shipped policy's, where the sizes agree

  ppo:
    share: 0.4           # of the budget
    observation: state   # trains the state policy, before imitation; cameras trains the whole actor, after it
    round_steps: 8192
    kl: 0.02             # how far a round should move the policy; the learning rate follows
    first_learning_rate: 3e-4
    learning_rate: 3e-3  # at most
    critic_learning_rate: 2e-3
    batch: 1024
    epochs: 2
    clip: 0.2
    discount: 0.99
    gae_lambda: 0.9
    noise: 0.35          # standard deviation of the exploration, at first
    grip_exploration: 0  # weight of a loss that keeps both grips likely, at first
    curriculum: 0.3      # of the steps are in episodes that start with part of the task done
    retries: 0.4         # of the episodes start as a recent failure did
    pose_error: 1.0      # scales the simulated errors of the poses that the state policy gets
    force_penalty: 0.3          # for a tick in which a hand's force reaches that of the squish stop
    failure_penalty: 12         # for a protective stop, a drop or leaving the workspace
    acceleration_penalty: 0.02  # for a tick in which both arms are at the limiter's cap
