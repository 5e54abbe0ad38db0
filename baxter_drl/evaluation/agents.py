"""Drives a batch of environments with any policy that needs no ROS."""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.envs.rollout import Agent, ExpertAgent
from baxter_drl.errors import UserError
from baxter_drl.policy.choice import EXPERT, PolicyChoice
from baxter_drl.policy.session import PolicySession
from baxter_drl.task.expert import Expert
from baxter_drl.task.spaces import ACTION_SIZE


class PolicyAgent(Agent):
    """It takes one observation at a time, as on the robot. Each environment has its own session."""

    def __init__(self, choice: PolicyChoice) -> None:
        self._choice = choice
        self._sessions: dict[int, PolicySession] = {}
        self.part_poses: dict[int, Array | None] = {}  # the last estimates, by environment

    def start_episodes(self, env: BatchedEnv, indices: Array, seeds: list[int]) -> None:
        super().start_episodes(env, indices, seeds)
        for index in indices.tolist():
            if index not in self._sessions:
                self._sessions[index] = PolicySession(self._choice, env.task)
            self._sessions[index].start_episode()

    def compute_actions(self, env: BatchedEnv) -> Array:
        actions = np.zeros((env.batch_size, ACTION_SIZE))
        for index in np.flatnonzero(env.is_active).tolist():
            outputs = self._sessions[index].compute_outputs(env.get_observations(index))
            actions[index], self.part_poses[index] = outputs
            if not np.isfinite(actions[index]).all():
                raise UserError(
                    f"the policy {self._choice.name} gave an action that is not finite, at tick"
                    f" {env.ticks[index]} of seed {env.logs[index].seed}: fix it"
                )
        return actions


def create_agent(task: Task, choice: PolicyChoice) -> Agent:
    """Return the agent for `choice`, which is not `external`."""
    return ExpertAgent(Expert(task)) if choice.name == EXPERT else PolicyAgent(choice)
