"""Baxter's topic names and wire conventions. Names are relative; {} stands for left or right."""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.robot.constants import CLOSED, SIDES

JOINT_COMMAND = "robot/limb/{}/joint_command"
COMMAND_TIMEOUT = "robot/limb/{}/joint_command_timeout"
GRIPPER_COMMAND = "robot/end_effector/{}_gripper/command"
ENABLE = "robot/set_super_enable"
JOINT_STATES = "robot/joint_states"
ROBOT_STATE = "robot/state"
ENDPOINT_STATE = "robot/limb/{}/endpoint_state"
GRIPPER_STATE = "robot/end_effector/{}_gripper/state"
COLLISION_STATE = "robot/limb/{}/collision_detection_state"
AVOIDANCE_STATE = "robot/limb/{}/collision_avoidance_state"
CUFF_STATE = "robot/digital_io/{}_lower_cuff/state"
HAND_CAMERA = "{}_hand_camera"
IMAGE = f"cameras/{HAND_CAMERA}/image"
CAMERA_INFO = f"cameras/{HAND_CAMERA}/camera_info"
LIST_CAMERAS, OPEN_CAMERA, CLOSE_CAMERA = "cameras/list", "cameras/open", "cameras/close"
HEAD_CAMERA = "head_camera"


def list_sides(topic: str) -> list[str]:
    """Return the left and the right name of `topic`, or its one name if it has no side."""
    return list(dict.fromkeys(topic.format(side) for side in SIDES))


def _expand_sides(types: dict[str, str]) -> dict[str, str]:
    return {name: type_name for topic, type_name in types.items() for name in list_sides(topic)}


# All that a link or a bridge must carry, with the types.
STATE_TYPES = _expand_sides(
    {
        JOINT_STATES: "sensor_msgs/msg/JointState",
        ROBOT_STATE: "baxter_core_msgs/msg/AssemblyState",
        ENDPOINT_STATE: "baxter_core_msgs/msg/EndpointState",
        GRIPPER_STATE: "baxter_core_msgs/msg/EndEffectorState",
        COLLISION_STATE: "baxter_core_msgs/msg/CollisionDetectionState",
        AVOIDANCE_STATE: "baxter_core_msgs/msg/CollisionAvoidanceState",
        CUFF_STATE: "baxter_core_msgs/msg/DigitalIOState",
        IMAGE: "sensor_msgs/msg/Image",
        CAMERA_INFO: "sensor_msgs/msg/CameraInfo",
    }
)
COMMAND_TYPES = _expand_sides(
    {
        JOINT_COMMAND: "baxter_core_msgs/msg/JointCommand",
        COMMAND_TIMEOUT: "std_msgs/msg/Float64",
        GRIPPER_COMMAND: "baxter_core_msgs/msg/EndEffectorCommand",
        ENABLE: "std_msgs/msg/Bool",
    }
)
SERVICE_TYPES = {
    LIST_CAMERAS: "baxter_core_msgs/srv/ListCameras",
    OPEN_CAMERA: "baxter_core_msgs/srv/OpenCamera",
    CLOSE_CAMERA: "baxter_core_msgs/srv/CloseCamera",
}
LINK_CONNECTING = "the link is still connecting to the robot"

TIMEOUT = 0.2  # s without a command, after which an arm holds its position
_MAX_SMALL_VIEW = 53.0  # degrees from top to bottom, in the 640 x 400 mode
CAMERA_FPS = 20.0
GRIPPER_SETTINGS = {"velocity": 50.0, "moving_force": 60.0, "holding_force": 60.0, "dead_zone": 5.0}


def select_camera_mode(view_degrees: float) -> tuple[int, int]:
    """Return the width and height of the smallest mode that covers a square view."""
    return (640, 400) if view_degrees <= _MAX_SMALL_VIEW else (960, 600)


def convert_to_percent_open(position: float) -> float:
    """Return Baxter's gripper position, 0 (closed) to 100, for ours, 0 (open) to 255."""
    return 100 * (1 - position / CLOSED)


def convert_from_percent_open(percent: float) -> float:
    """Return our gripper position, 0 (open) to 255, for Baxter's, 0 (closed) to 100."""
    return float(np.clip(CLOSED * (1 - percent / 100), 0, CLOSED))


def compute_image_matrix(k: Array, offset: tuple[int, int], binning: tuple[int, int]) -> Array:
    """Return the (3, 3) camera matrix in the image's pixels, from `k` in the whole sensor's."""
    matrix = np.array(k, float).reshape(3, 3)
    matrix[:2, 2] -= offset
    matrix[:2] /= np.maximum(binning, 1)[:, None]
    return matrix
