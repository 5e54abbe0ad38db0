"""The names of the topics between our own nodes. Names are relative."""

EXTERNAL = "external"  # the policy's name, if a user's own node publishes `ACTION`

ABOUT = "about"  # JSON: what runs, and the configuration
EPISODE = "episode"
IMAGES = "observation/images"
JOINTS = "observation/joints"
OBSERVATION = "observation"
ACTION = "action"
PART_POSES = "part_poses"
PROGRESS = "progress"
GUARD_STATE = "guard/state"
LINK_STATE = "link/state"  # its problem, or an empty string
RECORDER_STATE = "recorder/state"
GROUND_TRUTH = "simulator/ground_truth"
