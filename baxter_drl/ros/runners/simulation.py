"""The runner in simulation: resets, plays and scores a series of episodes by itself."""

import itertools
import math
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from baxter_drl.config.training import FIRST_EVALUATION_SEED
from baxter_drl.evaluation.results import EvaluationResults, Outcome, create_seed_range
from baxter_drl.robot.constants import TICK
from baxter_drl.ros.common.base import BaseNode
from baxter_drl.ros.runners.episode_player import EpisodePlayer
from baxter_drl.ros.runners.episode_video import EpisodeVideo


class SimulationRunner:
    """The results are in the order of the seeds, whichever graph played them."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._player = EpisodePlayer(node)
        self._episodes = self._player.episodes
        self._seeds = create_seed_range(
            node.read_parameter("seed", FIRST_EVALUATION_SEED, "The first episode's seed."),
            node.read_parameter("episodes", 10, "How many episodes to play."),
        )
        self._followed_path = node.read_parameter(
            "follow", "", "policy_server's file, to load anew for each episode. Nothing is scored."
        )
        records_video = node.read_parameter(
            "film", False, "Write the first episode to episode.webm."
        )
        self._video = EpisodeVideo(node) if records_video and node.stepped else None
        self.results = EvaluationResults(
            self._episodes.output_directory, len(self._seeds), **self._episodes.subject
        )
        namespaces = node.read_parameter(
            "other_graphs",
            "",
            "The namespaces of further graphs, which play episodes at the same time.",
        )
        self._other_nodes = [
            BaseNode("runner", cli_args=["--ros-args", "-r", f"__ns:={namespace}"])
            for namespace in namespaces.split()
        ]
        self._waiting_outcomes: dict[int, Outcome] = {}  # by number, until the earlier ones end
        self._simulated_seconds = 0.0
        self._timing_start: float | None = None

    async def run(self) -> None:
        """Play all episodes, and then end the node."""
        await (self._preview_checkpoints() if self._followed_path else self._evaluate_policy())
        self._node.is_finished = True

    def close(self) -> None:
        """Write and print the results so far."""
        self.results.write_files()
        if self.results:
            print(self.results.format_summary(), flush=True)
            if (video_path := self._episodes.output_directory / "episode.webm").exists():
                print(f"Video: {video_path}", flush=True)

    async def _preview_checkpoints(self) -> None:
        await self._episodes.wait_until(Path(self._followed_path).exists, math.inf)
        await self._episodes.activate_policy()
        for seed in self._seeds:
            outcome = await self._player.play_episode(seed, 1)
            print(f"The newest checkpoint: {outcome}", file=sys.stderr, flush=True)
            await self._episodes.reload_policy()

    async def _evaluate_policy(self) -> None:
        executor, episodes = self._node.executor, enumerate(self._seeds, 1)
        own_episodes = itertools.chain([next(episodes)], episodes)  # the first has the video
        tasks = [executor.create_task(self._play_episodes(self._player, own_episodes))]
        for node in self._other_nodes:
            player = EpisodePlayer(node)
            executor.add_node(node)
            tasks.append(executor.create_task(self._play_episodes(player, episodes)))
        for task in tasks:
            await task
        await self._episodes.finish_recording()

    async def _play_episodes(
        self, player: EpisodePlayer, episodes: Iterator[tuple[int, int]]
    ) -> None:
        await player.episodes.activate_policy()
        for number, seed in episodes:
            video = self._video if number == 1 else None
            outcome = await player.play_episode(seed, number, is_filmed=bool(video))
            self._update_speed(outcome, starts_timing=player is self._player and number > 1)
            self._waiting_outcomes[number] = outcome
            self._record_outcomes()
            if video:
                video.write_video(self._episodes.output_directory / "episode.webm")
                self._video = None

    def _update_speed(self, outcome: Outcome, starts_timing: bool) -> None:
        """The first graph's first two episodes each start a simulator, and are not timed."""
        if self._timing_start is not None:
            self._simulated_seconds += outcome.ticks * TICK
            factor = self._simulated_seconds / (time.monotonic() - self._timing_start)
            self.results.subject["real_time_factor"] = round(factor, 2)
        elif starts_timing:
            self._timing_start = time.monotonic()

    def _record_outcomes(self) -> None:
        while outcome := self._waiting_outcomes.pop(len(self.results) + 1, None):
            number = self.results.add_outcome(outcome)
            self.results.write_files()
            print(f"Episode {number} of {len(self._seeds)}: {outcome}", file=sys.stderr, flush=True)
