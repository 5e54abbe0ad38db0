"""Answers one robot's observations, with any kind of policy."""

import cv2
import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.policy.choice import EXPERT, PolicyChoice
from baxter_drl.policy.outside import ActionQueue, PlainOnnxPolicy, create_python_policy
from baxter_drl.policy.runtime import Policy
from baxter_drl.robot.graph_topics import EXTERNAL
from baxter_drl.task.estimate import estimate_control_situation
from baxter_drl.task.expert import Expert
from baxter_drl.task.situation import Situation
from baxter_drl.task.spaces import Observation, create_observation


class PolicySession:
    """Holds what a policy remembers within an episode. A Python policy is created here."""

    def __init__(self, choice: PolicyChoice, task: Task, estimator: Policy | None = None) -> None:
        """`estimator` gives the part poses for a policy that is not ours."""
        self._task = task
        self._own_policy = choice.own_policy
        self._estimator = estimator
        self._expert = Expert(task) if choice.name == EXPERT else None
        self._queue = None
        if isinstance(choice.model, PlainOnnxPolicy):
            self._queue = ActionQueue(choice.model, choice.name)
        elif not choice.model and choice.name not in (EXPERT, EXTERNAL):
            self._queue = ActionQueue(create_python_policy(choice.name), choice.name)

    def start_episode(self) -> None:
        """Forget the last episode."""
        if self._queue:
            self._queue.start_episode()

    def compute_outputs(
        self, observation: Observation, situation: Situation | None = None
    ) -> tuple[Array | None, Array | None]:
        """Return the (16,) action and the (3, 6) estimate of the part poses, each if there is one.

        The expert acts on the true `situation`, a batch of one, or else on the estimate.
        """
        if self._own_policy:
            return self._own_policy(observation)
        joints = observation["joints"]
        poses = _estimate_poses(self._estimator, observation) if self._estimator else None
        if self._expert and poses is not None:
            situation = estimate_control_situation(self._task, joints[-1], poses)
        if self._expert and situation:
            return self._expert.compute_actions(situation, joints[None])[0], poses
        return self._queue.pop_action(observation) if self._queue else None, poses


def _estimate_poses(estimator: Policy, observation: Observation) -> Array:
    size = (estimator.task.camera.pixels,) * 2
    images = [
        np.asarray(cv2.resize(observation[name], size, interpolation=cv2.INTER_AREA))
        for name in ("left_image", "right_image")
    ]
    return estimator(create_observation(images, observation["joints"]))[1]
