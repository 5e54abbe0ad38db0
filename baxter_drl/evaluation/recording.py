"""Writes bags and videos of the episodes that an agent plays, without the graph."""

import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.bags import disk_space, layout
from baxter_drl.bags.writer import BagWriter
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.envs.rollout import Agent
from baxter_drl.errors import UserError
from baxter_drl.evaluation.agents import PolicyAgent
from baxter_drl.robot.constants import JOINT_COUNT, TICK_NS
from baxter_drl.sim.overview import OverviewRenderer
from baxter_drl.task.rewards import classify_phases
from baxter_drl.video import VideoWriter, combine_views

_FLUSH_TICKS = 10


@dataclass(frozen=True)
class Recording:
    """What to write of an evaluation. Episodes are numbered from 1, at `first_seed`."""

    directory: Path  # gets bags/ and videos/
    about: dict[str, Any]  # what is scored, and the configuration
    first_seed: int
    has_bags: bool = True
    video_count: int = 0  # of the first episodes

    def get_path(self, subdirectory: str, seed: int) -> Path:
        """Return the path of the episode of `seed`, without a suffix."""
        return self.directory / subdirectory / f"episode_{seed - self.first_seed + 1:04}"


class RecordingAgent(Agent):
    """Acts as `agent` does. A bag has what `recorder` would write, but for the guard's state."""

    def __init__(self, agent: Agent, recording: Recording) -> None:
        self._agent = agent
        self._recording = recording
        self._renderer: OverviewRenderer | None = None
        # By the environment's index.
        self._bags: dict[int, BagWriter] = {}
        self._videos: dict[int, VideoWriter] = {}
        self._totals: dict[int, Array] = {}

    def start_episodes(self, env: BatchedEnv, indices: Array, seeds: list[int]) -> None:
        self._agent.start_episodes(env, indices, seeds)
        recording = self._recording
        for index, seed in zip(indices.tolist(), seeds, strict=True):
            if recording.has_bags:
                size = disk_space.estimate_episode_size(env.task, 0) * env.batch_size
                if problem := disk_space.find_space_problem(recording.directory, size):
                    raise UserError(problem)
                path, about = recording.get_path("bags", seed), recording.about | {"seed": seed}
                self._bags[index] = BagWriter(path, about, episode=1, start_time=TICK_NS)
                self._totals[index] = env.tracker.totals[index].copy()
            if seed - recording.first_seed < recording.video_count:
                path = recording.get_path("videos", seed).with_suffix(".webm")
                path.parent.mkdir(exist_ok=True)
                self._videos[index] = VideoWriter(path)

    def compute_actions(self, env: BatchedEnv) -> Array:
        actions = self._agent.compute_actions(env)
        self._add_ticks(env, env.is_active, actions)
        return actions

    def find_finished(self, env: BatchedEnv) -> Array:
        is_finished = self._agent.find_finished(env) & env.is_active
        self._add_ticks(env, is_finished, None)
        for index in np.flatnonzero(is_finished).tolist():
            for writers in (self._bags, self._videos):
                with contextlib.suppress(KeyError):
                    writers.pop(index).close()
        return is_finished

    def _add_ticks(self, env: BatchedEnv, is_selected: Array, actions: Array | None) -> None:
        if not is_selected.any():
            return
        phases = classify_phases(env.task, env.situation)
        for index in np.flatnonzero(is_selected).tolist():
            if index in self._bags:
                action = None if actions is None else actions[index].astype(np.float32)
                self._add_messages(env, index, action, str(phases[index]))
            if index in self._videos:
                self._renderer = self._renderer or OverviewRenderer(env.task)
                overview = self._renderer.render_state(env.workcell.state[np.array([index])])
                self._videos[index].add_frame(combine_views(overview, env.workcell.images[index]))

    def _add_messages(self, env: BatchedEnv, index: int, action: Array | None, phase: str) -> None:
        bag, tick, frames = self._bags[index], int(env.ticks[index]), env.joint_history[index]
        time = (tick + 1) * TICK_NS
        header = {"episode": 1, "tick": tick, "time": time}
        bag.add_observation(time, env.workcell.images[index], frames)
        bag.add_ground_truth(time, **env.workcell.describe_ground_truth(index))
        if action is not None:
            fields = {"velocities": action[:JOINT_COUNT], "grippers": action[JOINT_COUNT:]}
            bag.add_message(layout.RECORDED + layout.ACTION, time, **header, **fields)
            poses = self._agent.part_poses[index] if isinstance(self._agent, PolicyAgent) else None
            if poses is not None:
                bag.add_part_poses(time, frames[-1], poses)
        totals = env.tracker.totals[index].copy()
        bag.add_message(
            layout.RECORDED + layout.PROGRESS,
            time,
            **header,
            terms=env.tracker.term_names,
            rewards=totals - self._totals[index],
            totals=totals,
            phase=phase,
            ending=str(env.tracker.get_ending(index) or ""),
        )
        self._totals[index] = totals
        if tick % _FLUSH_TICKS == 0:
            bag.flush()
