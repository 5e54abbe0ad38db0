"""Collects training steps from one batch of environments, whose episodes outlast a round."""

import itertools
from collections.abc import Iterator

import numpy as np

from baxter_drl.arrays import Array, select_by_prefix
from baxter_drl.config.training import FIRST_VALIDATION_SEED
from baxter_drl.envs.batched import BatchedEnv, EpisodeLog
from baxter_drl.envs.rollout import run_rollout
from baxter_drl.geometry.transforms import compute_norm
from baxter_drl.robot.constants import TICK
from baxter_drl.task.spaces import ACTION_SIZE
from baxter_drl.task.terminations import ASSEMBLED, PROTECTIVE_STOP, TIMED_OUT
from baxter_drl.train.networks import Networks
from baxter_drl.train.rollouts.agents import CameraAgent, StateAgent
from baxter_drl.train.rollouts.behavior import Behavior, ExplorationConfig, sample_behavior

Steps = dict[str, Array]  # each of shape (environments, ticks, ...)
RolloutState = dict[str, Array]  # the unfinished episodes; empty before the first round
_OVERRIDES = ("appearance_period", "start_progress")  # that the agents give


class Collector:
    """A round's steps depend only on the arguments, so a new process can take over."""

    def __init__(self, env: BatchedEnv, networks: Networks, max_steps: int) -> None:
        self.env = env
        self._networks = networks
        self._max_steps = max_steps

    def collect_steps(
        self,
        config: ExplorationConfig,
        tick_count: int,
        rng: np.random.Generator,
        state: RolloutState,
    ) -> tuple[Steps, RolloutState]:
        """Continue the episodes in `state` for `tick_count` ticks.

        Besides the agent's record, the steps hold `rewards` and these flags: `finished` for an
        episode's last step, `terminated` if nothing could follow it, `truncated` if what follows a
        step is unknown, `assembled` and `stopped`. `episode_ticks` and `episode_return` are running
        totals. `forces` are the hands' peaks in N, and `accelerations` the (2, 7) commanded ones.
        """
        env, behavior = self.env, self._restore_episodes(state)
        agent_type = CameraAgent if config.uses_cameras else StateAgent
        agent = agent_type(self._networks, self._max_steps, config, behavior, rng)
        velocities = env.motion.velocities * env.is_active[:, None, None]
        rollout = run_rollout(env, agent, _generate_seeds(rng))
        steps: Steps = {}
        for tick, step in enumerate(itertools.islice(rollout, tick_count)):
            terminated = env.has_ended & (env.tracker.endings != TIMED_OUT)
            record = agent.record | {
                "rewards": step.rewards.sum(1),
                "finished": step.is_finished,
                "terminated": terminated,
                "truncated": ~terminated & (step.is_finished | (tick == tick_count - 1)),
                "assembled": env.tracker.endings == ASSEMBLED,
                "stopped": env.tracker.endings == PROTECTIVE_STOP,
                "forces": compute_norm(env.workcell.peak_forces),
                "accelerations": (env.motion.velocities - velocities) / TICK,
                "seeds": env.workcell.parameters.seed.astype(int),
                "is_retry": behavior.is_retry,
                "start_progress": env.workcell.parameters.start_progress,
                "episode_ticks": env.ticks,
                "episode_return": env.tracker.totals.sum(1),
            }
            velocities = env.motion.velocities * env.is_active[:, None, None]
            for name, values in record.items():
                if name not in steps:
                    dtype = np.float32 if values.dtype == float else values.dtype
                    steps[name] = np.empty((env.batch_size, tick_count, *values.shape[1:]), dtype)
                steps[name][:, tick] = values
        behavior_state = {f"behavior/{name}": values for name, values in vars(behavior).items()}
        return steps, self._describe_episodes() | behavior_state

    def _describe_episodes(self) -> RolloutState:
        """Return the logs of the active episodes, with their actions one after another."""
        indices = np.flatnonzero(self.env.is_active)
        logs = [self.env.logs[index] for index in indices.tolist()]
        actions = [action for log in logs for action in log.actions]
        return {
            "indices": indices,
            "seeds": np.array([log.seed for log in logs], int),
            **{name: getattr(self.env.workcell.parameters, name)[indices] for name in _OVERRIDES},
            "action_counts": np.array([len(log.actions) for log in logs], int),
            "actions": np.array(actions).reshape(-1, ACTION_SIZE),
        }

    def _restore_episodes(self, state: RolloutState) -> Behavior:
        env = self.env
        behavior_state = select_by_prefix(state, "behavior/")
        # A run that resumes with another number of cores starts new episodes.
        if not state or len(behavior_state["noise"]) != env.batch_size:
            env.is_active[:] = False
            return sample_behavior(ExplorationConfig(), env.batch_size, np.random.default_rng(0))
        current = self._describe_episodes()
        if not all(np.array_equal(values, state[name]) for name, values in current.items()):
            actions = np.split(state["actions"], np.cumsum(state["action_counts"]))
            logs = [
                EpisodeLog(
                    seed, {name: state[name][row] for name in _OVERRIDES}, list(actions[row])
                )
                for row, seed in enumerate(state["seeds"].tolist())
            ]
            env.replay_logs(dict(zip(state["indices"].tolist(), logs, strict=True)))
        return Behavior(**{name: values.copy() for name, values in behavior_state.items()})


def _generate_seeds(rng: np.random.Generator) -> Iterator[int]:
    while True:
        yield int(rng.integers(FIRST_VALIDATION_SEED))
