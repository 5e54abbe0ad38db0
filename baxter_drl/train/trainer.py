"""The training loop: each round collects steps, updates the networks and writes a checkpoint."""

import contextlib
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch

from baxter_drl.config.loading import Config
from baxter_drl.evaluation.run_directory import RunDirectory
from baxter_drl.policy.export import load_actor, save_policy
from baxter_drl.policy.models.actor import Actor
from baxter_drl.policy.models.factory import create_actor
from baxter_drl.policy.runtime import Policy
from baxter_drl.processes import count_cores, reuse_memory
from baxter_drl.robot.constants import TICK
from baxter_drl.task.terminations import Ending
from baxter_drl.train.adaptation.start import StartingPoint
from baxter_drl.train.algorithms.assembly_ppo import AssemblyPpo
from baxter_drl.train.algorithms.cloning import Cloning
from baxter_drl.train.algorithms.dagger import Dagger
from baxter_drl.train.algorithms.distillation import Distillation
from baxter_drl.train.checkpoints import Checkpoints, Components, Progress
from baxter_drl.train.hardware import select_device
from baxter_drl.train.metrics import format_progress, summarize_episodes
from baxter_drl.train.networks import create_networks, load_shipped_perception
from baxter_drl.train.rollouts.collector import RolloutState, Steps
from baxter_drl.train.rollouts.pool import WorkerPool
from baxter_drl.train.schedule import Round, plan_next_round, plan_stages
from baxter_drl.train.selection import compute_scores, is_significantly_worse
from baxter_drl.train.tensorboard_writer import TensorboardWriter

_VALIDATION_PERIOD = 65_536  # of a budget of steps; each stage also ends with a validation
_LATEST_PERIOD = 4096  # likewise, without cameras; with them, latest.onnx follows every round


class Trainer:
    """Trains in a run directory, from its last checkpoint if it has one."""

    def __init__(
        self, config: Config, run: RunDirectory, writes_latest: bool, start_time: float
    ) -> None:
        """With `writes_latest`, the newest policy is written too, for a graph to show.

        `start_time` is the `time.monotonic()` at which the command started.
        """
        self._config = config
        self._settings = settings = config.training
        self._run = run
        self._writes_latest = writes_latest
        self._start_time = start_time
        self._start = StartingPoint.load_from_run(run, config.task)
        reuse_memory()
        torch.set_num_threads(count_cores())
        torch.manual_seed(settings.seed)
        self._networks = networks = create_networks(config).to(select_device())
        if self._start.policy:
            networks.actor.load_state_dict(load_actor(self._start.policy).state_dict(), False)
        elif settings.imitation.pretrained:
            load_shipped_perception(networks.actor)
        self._stages = plan_stages(settings, self._start.has_state_policy(config.task))
        self._algorithms: dict[str, Cloning | AssemblyPpo | Distillation] = {
            "cloning": Cloning(networks.state_policy, settings),
            "ppo": AssemblyPpo(networks, config),
            "imitation": Distillation(networks, settings, self._start.samples),
        }
        components: Components = {"actor": networks.actor}
        if not networks.actor.state_policy:
            components["teacher"] = networks.state_policy
        for algorithm in self._algorithms.values():
            components |= algorithm.components
        self._checkpoints = Checkpoints(
            run.path / "checkpoints", components, settings.imitation.memory_rounds
        )
        self._rollout_state: RolloutState = {}

    def run_training(self) -> Progress:
        """Train until the budget is spent, and return the final progress."""
        with contextlib.closing(WorkerPool(self._config, self._start.scene)) as self._workers:
            progress = self._resume_run() if self._checkpoints.list_paths() else self._start_run()
            writer = TensorboardWriter(self._run.path / "tensorboard", progress.steps)
            while current := self._plan_next_round(progress):
                metrics = self._run_round(current, progress)
                metrics |= self._finish_round(current, progress)
                writer.add_scalars(progress.steps, metrics)
                self._checkpoints.save_checkpoint(progress, self._rollout_state)
                print(format_progress(current, progress, metrics), file=sys.stderr, flush=True)
        self._checkpoints.delete_oldest(retained_count=1)
        self._update_overhead(progress)
        return progress

    def _plan_next_round(self, progress: Progress) -> Round | None:
        return plan_next_round(self._settings, self._stages, progress)

    def _start_run(self) -> Progress:
        self._run.record_versions()
        progress = Progress()
        if self._start.policy:  # the run must not fall behind it
            metrics = self._keep_policy_file(self._start.policy, progress)
            success_rate, ticks = metrics["held_out/success"], metrics["held_out/ticks"]
            print(f"It starts at {success_rate:.1%} in {ticks * TICK:.1f} s", file=sys.stderr)
        self._update_overhead(progress)
        self._checkpoints.save_checkpoint(progress, self._rollout_state)
        return progress

    def _resume_run(self) -> Progress:
        *earlier_paths, newest_path = self._checkpoints.list_paths()
        current = self._plan_next_round(self._load_checkpoint(newest_path))
        if current and isinstance(algorithm := self._algorithms[current.stage.name], Dagger):
            for path in earlier_paths:
                past = self._plan_next_round(self._load_checkpoint(path))
                if past and past.stage == current.stage:
                    message = f"Resuming: playing round {past.number} again to refill the buffer"
                    print(message, file=sys.stderr)
                    algorithm.add_samples(self._collect_steps(past))
        progress = self._load_checkpoint(newest_path)
        self._start_time -= progress.wall_seconds
        if not progress.top_scores and self._run.policy.exists():  # of format 1
            self._keep_policy_file(Policy(self._run.policy), progress)
        return progress

    def _load_checkpoint(self, path: Path) -> Progress:
        progress, self._rollout_state = self._checkpoints.load_checkpoint(path)
        return progress

    def _update_overhead(self, progress: Progress) -> None:
        progress.overhead_seconds = time.monotonic() - self._start_time - progress.seconds

    def _collect_steps(self, current: Round) -> Steps:
        exploration = self._algorithms[current.stage.name].create_exploration_config(current)
        steps, self._rollout_state = self._workers.collect_steps(
            self._networks, exploration, current.steps, current.number, self._rollout_state
        )
        return steps

    def _run_round(self, current: Round, progress: Progress) -> dict[str, float]:
        """Collect and learn, advance `progress`, and return the metrics."""
        start_time, name = time.monotonic(), current.stage.name
        rng = np.random.default_rng([self._settings.seed, current.number])
        steps = self._collect_steps(current)
        losses = self._algorithms[name].update_networks(steps, current, rng)
        progress.add_round(name, current.steps, time.monotonic() - start_time)
        self._update_overhead(progress)
        metrics = {f"{name}/{key}": value for key, value in losses.items()}
        return metrics | summarize_episodes(steps)

    def _finish_round(self, current: Round, progress: Progress) -> dict[str, float]:
        """Validate and export if that is due, and return the validation's metrics."""
        stage, following = current.stage, self._plan_next_round(progress)
        ends_stage = not following or following.stage != stage
        if ends_stage:
            self._rollout_state = {}
            if isinstance(algorithm := self._algorithms[stage.name], Dagger):
                algorithm.clear_buffer()
        # An actor that has never seen an image cannot act on the state policy.
        can_act = stage.uses_cameras or (self._start.policy and stage.name == "ppo")
        if following and not can_act:
            return {}

        def is_due(period: int) -> bool:
            steps, period_steps = progress.stage_steps[stage.name], period / stage.step_cost
            return ends_stage or steps // period_steps > (steps - current.steps) // period_steps

        metrics = {}
        origin = {"stage": stage.name, "steps": progress.steps}
        if is_due(_VALIDATION_PERIOD):
            metrics = self._export_if_selected(
                self._networks.actor, self._describe_run(origin), progress
            )
        if self._writes_latest and (stage.uses_cameras or is_due(_LATEST_PERIOD)):
            save_policy(self._networks.actor, self._run.latest, self._describe_run(origin))
        self._update_overhead(progress)
        return metrics

    def _describe_run(self, origin: dict[str, Any]) -> dict[str, Any]:
        if self._start.policy:
            origin = origin | {"adapted_from": self._start.policy.sha256}
        return origin | {"settings": self._settings.model_dump()}

    def _keep_policy_file(self, policy: Policy, progress: Progress) -> dict[str, float]:
        """Validate a policy from before this run or this format, as the first candidate."""
        stored_actor = load_actor(policy)
        actor = create_actor(self._config.task, stored_actor.sizes)
        actor.load_state_dict(stored_actor.state_dict())
        origin = {"stage": "start", "steps": progress.steps}
        return self._export_if_selected(actor, self._describe_run(origin), progress)

    def _export_if_selected(
        self, actor: Actor, training: dict[str, Any], progress: Progress
    ) -> dict[str, float]:
        start_time = time.monotonic()
        outcomes = self._workers.validate_actor(actor)
        progress.validation_seconds = max(
            progress.validation_seconds, time.monotonic() - start_time
        )
        success_rate = statistics.fmean(outcome.ending is Ending.ASSEMBLED for outcome in outcomes)
        scores = compute_scores(self._config, outcomes)
        if not is_significantly_worse(scores, progress.top_scores):
            progress.best_success = success_rate
            training = training | {"held_out_success": success_rate}
            save_policy(actor, self._run.policy, training)
        if not progress.top_scores or sum(scores) > sum(progress.top_scores):
            progress.top_scores = scores
        median_ticks = statistics.median(outcome.ticks for outcome in outcomes)
        return {"held_out/success": success_rate, "held_out/ticks": median_ticks}
