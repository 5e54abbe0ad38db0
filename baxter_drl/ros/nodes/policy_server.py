"""policy_server: answers each tick's observation with an action. A lifecycle node."""

import os
import time

import numpy as np
from baxter_drl_msgs.msg import Action, Observation, PartPoses
from rclpy.lifecycle import LifecycleNodeMixin, LifecycleState, TransitionCallbackReturn

from baxter_drl.bags.contents import POSE_FIELDS, read_true_state
from baxter_drl.config.loading import load_config
from baxter_drl.errors import UserError
from baxter_drl.geometry.transforms import convert_from_pose_vector
from baxter_drl.policy.choice import EXPERT, PolicyChoice
from baxter_drl.policy.runtime import PRETRAINED
from baxter_drl.policy.session import PolicySession
from baxter_drl.robot.constants import JOINT_COUNT, READING_COUNT, TICK_NS
from baxter_drl.robot.graph_topics import EXTERNAL
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.robot.safety.guard import Mode
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode, Diagnostics, run_node
from baxter_drl.ros.common.messages import convert_from_image_message, convert_to_pose_message
from baxter_drl.task.situation import Situation
from baxter_drl.task.spaces import HISTORY, create_observation


class PolicyServerNode(LifecycleNodeMixin, BaseNode):  # type: ignore[misc]
    """Publishes `action`, `observation` and `part_poses`."""

    def __init__(self) -> None:
        BaseNode.__init__(self, "policy_server")
        LifecycleNodeMixin.__init__(self)
        self._file = self.read_parameter(
            "policy", PRETRAINED, "What the launch argument of that name takes."
        )
        self._estimator_file = self.read_parameter(
            "estimator", PRETRAINED, "Our policy file that gives part_poses, if policy is not one."
        )
        self._has_ground_truth = self.read_parameter(
            "ground_truth", False, "A simulator gives the parts' poses, so no estimator runs."
        )
        self._is_robot = self.read_parameter(
            "same_cell", True, "Refuse a policy that is not validated for the configured workcell."
        )
        drives = self.read_parameter("drives", True, "Publish actions. False beside teleop.")
        self._session: PolicySession | None = None
        self._task = load_config().task
        self._problem: str | None = None
        self._is_active = False
        self._last_observation = (0, 0)  # its episode and time
        self._inference_ms = 0.0
        self._episode = topics.LatestMessage(self, topics.EPISODE, self._publish_action)
        self._images = topics.LatestMessage(self, topics.IMAGES, self._publish_action)
        self._joints = topics.LatestMessage(self, topics.JOINTS, self._publish_action)
        self._truth = None
        if self._has_ground_truth and self._file.lower() == EXPERT:
            self._truth = topics.LatestMessage(self, topics.GROUND_TRUTH, self._publish_action)
        self._actions = None
        if drives and self._file.lower() != EXTERNAL:
            self._actions = topics.ACTION.create_publisher(self)
        self._observations = topics.OBSERVATION.create_publisher(self)
        self._part_poses = topics.PART_POSES.create_publisher(self)

    def on_configure(self, _: LifecycleState) -> TransitionCallbackReturn:
        """Load the policy, and check it against the configuration."""
        try:
            self._session, self._problem = self._create_session(), None
        except UserError as error:
            self._problem = str(error)
            self.get_logger().error(self._problem)
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, _: LifecycleState) -> TransitionCallbackReturn:
        """Start responding to observations."""
        self._is_active = True
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, _: LifecycleState) -> TransitionCallbackReturn:
        """Stop responding to observations."""
        self._is_active = False
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_cleanup = on_deactivate

    def get_diagnostics(self) -> Diagnostics:
        return self._problem, {
            "active": self._is_active,
            "inference_ms": round(self._inference_ms, 2),
        }

    def _create_session(self) -> PolicySession:
        choice = PolicyChoice(self._file, self.config_path)
        configure = choice.configure_for_robot if self._is_robot else choice.create_config
        self._task = task = configure(self.config_path, None).task
        estimator = None
        if not self._has_ground_truth:
            estimator = choice.load_estimator(self._estimator_file, task, self._is_robot)
        session = PolicySession(choice, task, estimator)
        # The first call is slow.
        images = np.zeros((2, *[task.camera.pixels] * 2, 3), np.uint8)
        readings = np.append(compute_start_angles(task), (0, 0)).astype(np.float32)
        session.compute_outputs(create_observation(images, np.tile(readings, (HISTORY, 1))))
        return session

    def _publish_action(self) -> None:
        episode, images, joints = self._episode.message, self._images.message, self._joints.message
        times = {images.time, joints.time, *([self._truth.message.time] if self._truth else [])}
        timestamp = min(times)
        is_running = self._is_active and episode.mode == Mode.RUN and timestamp >= episode.start
        is_new = (episode.id, images.time) != self._last_observation
        if not (self._session and is_running and is_new) or (self.stepped and len(times) > 1):
            return
        if episode.id != self._last_observation[0] or images.time < self._last_observation[1]:
            self._session.start_episode()
        self._last_observation = episode.id, images.time
        start_time = time.perf_counter()
        frames = joints.frames.reshape(HISTORY, READING_COUNT)
        pixels = [convert_from_image_message(image) for image in (images.left, images.right)]
        truth = self._truth
        situation = Situation(self._task, read_true_state(truth.message)) if truth else None
        action, poses = self._session.compute_outputs(create_observation(pixels, frames), situation)
        self._inference_ms = 1000 * (time.perf_counter() - start_time)
        tick = round((timestamp - episode.start) / TICK_NS)
        header = {"episode": episode.id, "tick": tick, "time": timestamp}
        if self._actions and action is not None:
            self._actions.publish(
                Action(**header, velocities=action[:JOINT_COUNT], grippers=action[JOINT_COUNT:])
            )
        os.sched_yield()  # the guard often wakes on this core, and the rest can wait
        self._observations.publish(
            Observation(**header, left=images.left, right=images.right, frames=joints.frames)
        )
        if poses is not None:
            messages = map(convert_to_pose_message, convert_from_pose_vector(poses.astype(float)))
            fields = dict(zip(POSE_FIELDS, messages, strict=True))
            self._part_poses.publish(PartPoses(time=timestamp, readings=frames[-1], **fields))


if __name__ == "__main__":
    run_node("policy_server", PolicyServerNode)
