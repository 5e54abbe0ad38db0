"""The pool of rollout workers: one for each core, of this machine or of a Ray cluster."""

import itertools
import math
import sys
from typing import TYPE_CHECKING, Any

from baxter_drl.arrays import select_by_prefix
from baxter_drl.config.loading import Config
from baxter_drl.config.task import LEVELS, Task
from baxter_drl.config.training import FIRST_VALIDATION_SEED, Training
from baxter_drl.evaluation.results import Outcome
from baxter_drl.policy.models.actor import Actor
from baxter_drl.processes import ONE_THREAD, count_cores
from baxter_drl.remote import Remote
from baxter_drl.train.networks import Networks
from baxter_drl.train.rollouts.behavior import ExplorationConfig
from baxter_drl.train.rollouts.collector import RolloutState, Steps
from baxter_drl.train.rollouts.worker import RolloutWorker, merge_rollouts
from baxter_drl.train.schedule import STATE_STEP_RATIO

if TYPE_CHECKING:
    from baxter_drl.train.rollouts.ray_remote import RayRemote

_WORKER = f"{RolloutWorker.__module__}:{RolloutWorker.__name__}"
_MIN_WORKER_STEPS = 250  # in a round, to repay sending the weights
# With cameras, and without.
_MAX_BATCH_SIZES = (32, 128)  # environments of one worker
_MIN_ROUND_TICKS = (64, 32)  # of an environment
_MIN_RUN_TICKS = 500  # of an environment, so that a short run also sees many whole episodes
_ASSUMED_STEP_RATE = 200  # steps a second, of a run with a time budget
_MAX_REPLACEMENTS = 3  # of a worker in one call, before the run fails


class WorkerPool:
    """Starts the workers, and replaces any that dies."""

    def __init__(self, config: Config, fitted_task: Task | None = None) -> None:
        """Every other training environment has `fitted_task`, if there is one.

        Validation is always at the task's own level, and in `fitted_task` if there is one.
        """
        self._config = config
        self._settings = settings = config.training
        self._validation_task = fitted_task or config.task
        self._remote_type: type[Remote] | type[RayRemote] = Remote
        core_count = count_cores()
        if settings.ray:
            from baxter_drl.train.rollouts import ray_remote

            self._remote_type = ray_remote.RayRemote
            core_count = ray_remote.connect_to_cluster(settings.ray)
        max_worker_count = math.ceil(settings.round_steps / _MIN_WORKER_STEPS)
        worker_count = settings.workers or max(1, min(core_count, max_worker_count))
        camera_env_count = worker_count * _choose_batch_size(settings, worker_count, True)
        if fitted_task:
            camera_env_count = max(camera_env_count, 2)
        self._state_batch_size = _choose_batch_size(settings, worker_count, False)
        # By whether they have cameras.
        self._env_counts = {True: camera_env_count, False: worker_count * self._state_batch_size}
        tasks = _assign_tasks(config, self._validation_task, camera_env_count)
        self._worker_tasks = [tasks[index::worker_count] for index in range(worker_count)]
        self._remotes = [self._start_worker(index) for index in range(worker_count)]

    def collect_steps(
        self,
        networks: Networks,
        config: ExplorationConfig,
        step_count: int,
        round_index: int,
        state: RolloutState,
    ) -> tuple[Steps, RolloutState]:
        """Continue the episodes in `state` for at least `step_count` steps in all."""
        weights = networks.get_weights(includes_actor=config.uses_cameras)
        tick_count = max(2, math.ceil(step_count / self._env_counts[config.uses_cameras]))
        calls = []
        for index in range(len(self._remotes)):
            seed = [self._settings.seed, round_index, index]
            worker_state = select_by_prefix(state, f"{index}/")
            calls.append(("collect_steps", weights, config, tick_count, seed, worker_state))
        return merge_rollouts(self._call_workers(calls))

    def validate_actor(self, actor: Actor) -> list[Outcome]:
        """Return the outcomes of the held-out episodes."""
        seeds = [FIRST_VALIDATION_SEED + n for n in range(self._settings.validation_episodes)]
        weights, count = Networks(actor).get_weights(), len(self._remotes)
        calls = [
            ("validate_weights", actor.sizes, weights, seeds[index::count])
            for index in range(count)
        ]
        return list(itertools.chain.from_iterable(self._call_workers(calls)))

    def close(self) -> None:
        """End the workers."""
        for remote in self._remotes:
            remote.close()

    def _start_worker(self, index: int) -> "Remote | RayRemote":
        environments = self._worker_tasks[index], self._state_batch_size
        arguments = self._config, *environments, self._validation_task
        return self._remote_type(_WORKER, *arguments, environment=ONE_THREAD)

    def _call_workers(self, calls: list[tuple[Any, ...]]) -> list[Any]:
        for remote, call in zip(self._remotes, calls, strict=True):
            remote.send_call(*call)
        return [self._receive_result(index, call) for index, call in enumerate(calls)]

    def _receive_result(self, index: int, call: tuple[Any, ...]) -> Any:
        """A call depends on its arguments alone, so a new worker gives what the dead one would."""
        for _ in range(_MAX_REPLACEMENTS):
            try:
                return self._remotes[index].receive_result()
            except ChildProcessError as error:
                print(f"Replacing a worker: {error}", file=sys.stderr, flush=True)
            self._remotes[index].close()
            self._remotes[index] = self._start_worker(index)
            self._remotes[index].send_call(*call)
        return self._remotes[index].receive_result()


def _choose_batch_size(settings: Training, worker_count: int, has_cameras: bool) -> int:
    if settings.sim == "gazebo":
        return 1  # each is a large process, and so slow that batching the actor gains nothing
    run_steps = settings.minutes * 60 * _ASSUMED_STEP_RATE if settings.minutes else settings.steps
    index = 0 if has_cameras else 1
    round_steps = settings.round_steps if has_cameras else settings.ppo.round_steps
    if has_cameras and settings.ppo.uses_cameras:
        round_steps = min(round_steps, settings.ppo.round_steps)
    if not has_cameras:
        run_steps *= STATE_STEP_RATIO
    env_count = min(round_steps / _MIN_ROUND_TICKS[index], run_steps / _MIN_RUN_TICKS)
    return max(1, min(_MAX_BATCH_SIZES[index], int(env_count / worker_count)))


def _assign_tasks(config: Config, fitted_task: Task, env_count: int) -> list[Task]:
    """Return each environment's task. The share `training.easier` is one level easier."""
    tasks = [*itertools.islice(itertools.cycle([config.task, fitted_task]), env_count)]
    easier_level = LEVELS[max(LEVELS.index(config.task.level) - 1, 0)]
    for index in range(int(config.training.easier * env_count)):
        tasks[index] = tasks[index].model_copy(update={"level": easier_level})
    return tasks
