"""Publishes a simulated robot's state on Baxter's topics."""

import numpy as np
from baxter_core_msgs import msg
from baxter_drl_msgs.msg import GroundTruth
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Vector3
from rclpy.qos import QoSProfile
from sensor_msgs.msg import CameraInfo, Image, JointState, RegionOfInterest
from std_msgs.msg import Header

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.robot import conventions, kinematics
from baxter_drl.robot.constants import JOINT_NAMES, SIDES
from baxter_drl.ros.common.base import BaseNode
from baxter_drl.ros.common.messages import (
    convert_from_stamp,
    convert_to_image_message,
    convert_to_pose_message,
)
from baxter_drl.sim.scene import FINGER_JOINTS, FINGER_TRAVEL
from baxter_drl.sim.stand_in.firmware import Firmware
from baxter_drl.sim.workcell import SimulatedWorkcell

_OTHER_JOINTS = {"head_nod": 0.0, "head_pan": 0.0, "torso_t0": -12.565987}
_NAMES = sorted([*JOINT_NAMES, *_OTHER_JOINTS])


def create_ground_truth(workcell: SimulatedWorkcell, time: int) -> GroundTruth:
    """Return the first environment's state, at `time` in ns."""
    fields = workcell.describe_ground_truth(0)
    parts = [convert_to_pose_message(part) for part in fields.pop("parts")]
    return GroundTruth(time=time, parts=parts, **fields)


def create_camera_info(
    matrix: Array, distortion: Array, size: tuple[int, int], offset: tuple[int, int] = (0, 0)
) -> CameraInfo:
    """Return Baxter's form: K in the whole sensor's pixels, and P in the image's."""
    sensor_matrix = matrix.copy()
    sensor_matrix[:2, 2] += offset
    return CameraInfo(
        width=size[0],
        height=size[1],
        distortion_model="plumb_bob",
        d=distortion.tolist(),
        k=sensor_matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.hstack([matrix, np.zeros((3, 1))]).ravel(),
        roi=RegionOfInterest(x_offset=offset[0], y_offset=offset[1], width=size[0], height=size[1]),
    )


class RobotPublishers:
    """The publishers of Baxter's state and camera topics."""

    def __init__(
        self,
        node: BaseNode,
        task: Task,
        image_qos: QoSProfile | int = 1,
        has_collision_state: bool = True,
        has_gripper_position: bool = True,
    ) -> None:
        self._last_joints = 0, [0.0] * len(_NAMES)  # the time in ns, and the positions
        self._has_gripper_position = has_gripper_position
        self._links = kinematics.get_link_matrices(task.arm_mounts)
        # As on Baxter, the arms and the fingers have a publisher each.
        self._arms = node.create_publisher(JointState, conventions.JOINT_STATES, 4)
        self._fingers = node.create_publisher(JointState, conventions.JOINT_STATES, 4)
        self._state = node.create_publisher(msg.AssemblyState, conventions.ROBOT_STATE, 1)
        self._grippers = node.create_sided_publishers(
            msg.EndEffectorState, conventions.GRIPPER_STATE
        )
        self._endpoints = node.create_sided_publishers(
            msg.EndpointState, conventions.ENDPOINT_STATE
        )
        self._cuffs = node.create_sided_publishers(msg.DigitalIOState, conventions.CUFF_STATE)
        self._impacts = (
            node.create_sided_publishers(msg.CollisionDetectionState, conventions.COLLISION_STATE)
            if has_collision_state
            else []
        )
        self._avoidances = node.create_sided_publishers(
            msg.CollisionAvoidanceState, conventions.AVOIDANCE_STATE
        )
        self._images = node.create_sided_publishers(Image, conventions.IMAGE, image_qos)
        self._infos = node.create_sided_publishers(CameraInfo, conventions.CAMERA_INFO)

    def publish_joints(self, angles: Array, stamp: Time) -> None:
        """Publish 14 `angles` in rad. Baxter's SDK needs the velocities and efforts too."""
        values = dict(zip(JOINT_NAMES, angles.tolist(), strict=True)) | _OTHER_JOINTS
        positions = [values[name] for name in _NAMES]
        time, (last_time, last_positions) = convert_from_stamp(stamp), self._last_joints
        period = (time - last_time) / 1e9 if time > last_time else np.inf
        self._last_joints = time, positions
        state = JointState(header=Header(stamp=stamp), name=_NAMES, position=positions)
        state.velocity = (np.subtract(positions, last_positions) / period).tolist()
        state.effort = [0.0] * len(_NAMES)
        self._arms.publish(state)

    def publish_grippers(
        self, positions: Array, firmware: Firmware, stamp: Time, has_error: bool = False
    ) -> None:
        """Publish 2 `positions` from 0 (open) to 255, as gripper states and finger joints."""
        for arm, (position, gripper) in enumerate(
            zip(positions.tolist(), firmware.grippers, strict=True)
        ):
            percent = conventions.convert_to_percent_open(position)
            state = msg.EndEffectorState(
                timestamp=stamp,
                id=gripper.id,
                enabled=1,
                calibrated=int(gripper.calibrated),
                ready=int(gripper.calibrated),
                gripping=int(gripper.target - position > 20) if gripper.calibrated else 2,
                error=int(has_error),
                position=percent * self._has_gripper_position,
                command_sender=gripper.sender,
                command_sequence=gripper.sequence,
            )
            self._grippers[arm].publish(state)
            finger = {"name": [FINGER_JOINTS[2 * arm]], "position": [FINGER_TRAVEL * percent / 100]}
            self._fingers.publish(
                JointState(header=Header(stamp=stamp), velocity=[0.0], effort=[0.0], **finger)
            )

    def publish_endpoints(self, angles: Array, forces: Array, stamp: Time) -> None:
        """Publish the hands' poses at 14 `angles`, and their (2, 3) `forces` in N."""
        hands = kinematics.compute_hand_poses(angles.reshape(2, 7), self._links)
        for publisher, hand, (x, y, z) in zip(self._endpoints, hands, forces.tolist(), strict=True):
            state = msg.EndpointState(
                header=Header(stamp=stamp), pose=convert_to_pose_message(hand)
            )
            state.wrench.force = Vector3(x=x, y=y, z=z)
            publisher.publish(state)

    def publish_state(self, firmware: Firmware) -> None:
        """Publish whether the robot is enabled or stopped."""
        flags = {
            "ready": firmware.enabled,
            "enabled": firmware.enabled,
            "stopped": firmware.stopped,
        }
        self._state.publish(msg.AssemblyState(estop_button=int(firmware.stopped), **flags))

    def publish_cuffs(self, is_left_squeezed: bool = False) -> None:
        """Publish both cuff states."""
        for publisher, squeezed in zip(self._cuffs, (is_left_squeezed, False), strict=True):
            publisher.publish(msg.DigitalIOState(state=int(squeezed), is_input_only=True))

    def publish_collisions(self, stamp: Time, is_paused: Array) -> None:
        """Publish the (2,) flags of the squish stop, if the bridge has their topics."""
        for publisher, has_impact in zip(self._impacts, is_paused.tolist(), strict=False):
            header = Header(stamp=stamp)
            publisher.publish(
                msg.CollisionDetectionState(header=header, collision_state=has_impact)
            )

    def publish_avoidance(
        self, stamp: Time, is_avoiding_arm: Array, is_avoiding_torso: Array
    ) -> None:
        """Publish the states of collision avoidance, from (2,) flags."""
        for arm, publisher in enumerate(self._avoidances):
            state = msg.CollisionAvoidanceState(
                header=Header(stamp=stamp),
                other_arm=bool(is_avoiding_arm[arm]),
                collision_object=["torso"] if is_avoiding_torso[arm] else [],
            )
            publisher.publish(state)

    def publish_image(self, arm: int, pixels: Array, info: CameraInfo, stamp: Time) -> None:
        """Publish (H, W, 3) RGB or (H, W, 4) BGRA `pixels`, after their `info`."""
        info.header = Header(stamp=stamp, frame_id="/" + conventions.HAND_CAMERA.format(SIDES[arm]))
        self._infos[arm].publish(info)
        self._images[arm].publish(
            convert_to_image_message(
                pixels, info.header, "rgb8" if pixels.shape[2] == 3 else "bgra8"
            )
        )
