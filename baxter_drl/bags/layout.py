"""The topics of a bag, and their types. A topic's role is its name without its namespace."""

import functools

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from baxter_drl.files import get_resource_path
from baxter_drl.robot import conventions, graph_topics
from baxter_drl.robot.constants import SIDES

FORMAT = 1
NAMESPACE = "/replay"

# The nodes' inputs are stored under the names that they subscribe to.
ABOUT = graph_topics.ABOUT
EPISODE = graph_topics.EPISODE
JOINTS = graph_topics.JOINTS
GROUND_TRUTH = graph_topics.GROUND_TRUTH
IMAGES = tuple(conventions.IMAGE.format(side) for side in SIDES)
INFOS = tuple(conventions.CAMERA_INFO.format(side) for side in SIDES)
GRIPPERS = tuple(conventions.GRIPPER_STATE.format(side) for side in SIDES)
# Their outputs are stored under this prefix, apart from their outputs in a replay.
RECORDED = "recorded/"
ACTION = graph_topics.ACTION
PART_POSES = graph_topics.PART_POSES
PROGRESS = graph_topics.PROGRESS
GUARD_STATE = graph_topics.GUARD_STATE
FULL_SIZE = "full_size/"  # the prefix of the cameras' own images
COMPRESSED = "/compressed"  # image_transport's suffix

TYPES = {
    ABOUT: "std_msgs/msg/String",
    EPISODE: "baxter_drl_msgs/msg/Episode",
    JOINTS: "baxter_drl_msgs/msg/JointHistory",
    GROUND_TRUTH: "baxter_drl_msgs/msg/GroundTruth",
    ACTION: "baxter_drl_msgs/msg/Action",
    PART_POSES: "baxter_drl_msgs/msg/PartPoses",
    PROGRESS: "baxter_drl_msgs/msg/Progress",
    GUARD_STATE: "baxter_drl_msgs/msg/GuardState",
    conventions.JOINT_STATES: "sensor_msgs/msg/JointState",
    **dict.fromkeys(GRIPPERS, "baxter_core_msgs/msg/EndEffectorState"),
    **dict.fromkeys(IMAGES, "sensor_msgs/msg/Image"),
    **{image + COMPRESSED: "sensor_msgs/msg/CompressedImage" for image in IMAGES},
    **dict.fromkeys(INFOS, "sensor_msgs/msg/CameraInfo"),
}


def find_role(topic: str) -> str | None:
    """Return the key of `TYPES` that `topic` stands for, in whichever namespace it is."""
    return next((name for name in TYPES if f"/{topic}".endswith(f"/{name}")), None)


@functools.cache
def load_typestore() -> Typestore:
    """Return today's definitions of all `TYPES`."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for name in {name for name in TYPES.values() if name.startswith("baxter_")}:
        definition = get_resource_path(f"interfaces/{name}.msg").read_text()
        store.register(get_types_from_msg(definition, name))
    return store
