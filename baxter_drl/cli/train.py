"""Train a policy, without ROS."""

import argparse
import shlex
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from baxter_drl.config.loading import Config, load_config
from baxter_drl.config.task import LEVELS
from baxter_drl.config.training import SIMULATORS
from baxter_drl.errors import UserError
from baxter_drl.evaluation.run_directory import RunDirectory
from baxter_drl.train.memory import check_memory


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    parser.add_argument("--config", type=Path, metavar="FILE", help="YAML with the keys to change")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="the run directory (default: runs/DATE-TIME)"
    )
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=float, metavar="M", help="train for this wall time")
    budget.add_argument(
        "--steps", type=int, metavar="N", help="train on this many steps, repeatably"
    )
    parser.add_argument("--level", type=str.lower, choices=LEVELS)
    parser.add_argument(
        "--sim", type=str.lower, choices=SIMULATORS, help="where rollouts come from"
    )
    parser.add_argument("--seed", type=int, metavar="S")
    parser.add_argument(
        "--resume", action="store_true", help="continue --out, or with the newest run"
    )
    parser.add_argument(
        "--from", dest="origin", metavar="POLICY", help="adapt a policy file, a run or pretrained"
    )
    parser.add_argument(
        "--demos",
        type=Path,
        nargs="+",
        default=[],
        metavar="BAG",
        help="with --from: bags to learn from, or directories of bags",
    )
    parser.add_argument(
        "--latest", action="store_true", help="keep the newest policy as latest.onnx"
    )


def run_command(arguments: argparse.Namespace) -> None:
    """Run the command."""
    start_time = time.monotonic()
    options = {
        name: getattr(arguments, name) for name in ("level", "minutes", "steps", "sim", "seed")
    }
    if arguments.demos and not arguments.origin:
        raise UserError("--demos adapts a policy: name it with --from")
    if arguments.resume and arguments.origin:
        raise UserError("a run keeps what it started from: resume without --from and --demos")
    run_directory = (
        RunDirectory.choose_directory(arguments.out, resume=True) if arguments.resume else None
    )
    is_started = run_directory is not None and run_directory.config.exists()
    if run_directory and is_started:
        config, save_start = _load_resumed_config(run_directory, arguments.config, options), None
    else:
        config, save_start = _prepare_new_run(arguments, options)
    run_directory = run_directory or RunDirectory.choose_directory(arguments.out, resume=False)
    with run_directory.acquire_lock():
        if not is_started:
            run_directory.initialize_run(config, save_start)
        print(f"Training in {run_directory.path}", file=sys.stderr, flush=True)
        try:
            from baxter_drl.train.trainer import Trainer

            progress = Trainer(config, run_directory, arguments.latest, start_time).run_training()
        except KeyboardInterrupt:
            command = ["baxter-drl", "train", "--resume", "--out", str(run_directory.path)]
            if _list_executable_settings(config):
                command += ["--config", str(run_directory.config)]
            print(f"Interrupted. To continue: {shlex.join(command)}", file=sys.stderr)
            raise
        except MemoryError:
            raise UserError(
                "training ran out of memory: free some and resume, or lower training.round_steps"
            ) from None
    minutes, seconds = divmod(round(progress.wall_seconds), 60)
    scene = " in the fitted scene" if run_directory.scene.exists() else ""
    print(
        f"Trained for {minutes} min {seconds} s;"
        f" held-out success {progress.best_success:.1%} at level {config.task.level}{scene}"
    )
    print(f"Policy: {run_directory.policy}")


def _prepare_new_run(
    arguments: argparse.Namespace, options: dict[str, Any]
) -> tuple[Config, Callable[[RunDirectory], None] | None]:
    """Return a new run's checked configuration, and the function that writes its start/."""
    if not arguments.origin:
        config = load_config(arguments.config, **options)
        _check_stages(config, has_policy=False, has_state_policy=False)
        _check_new_config(config)
        return config, None
    from baxter_drl.policy.runtime import Policy
    from baxter_drl.train.adaptation.start import StartingPoint, create_adaptation_config

    policy = Policy(arguments.origin, arguments.config, arguments.level)
    config = create_adaptation_config(policy, arguments.config, **options)
    _check_stages(config, has_policy=True, has_state_policy=policy.network.has_state_policy)
    _check_new_config(config)
    if arguments.out:  # before the bags, which take long
        RunDirectory.choose_directory(arguments.out, resume=False)
    return config, StartingPoint.create_from_policy(
        policy, arguments.demos, config.task
    ).save_to_run


def _check_stages(config: Config, has_policy: bool, has_state_policy: bool) -> None:
    """Refuse a run in which the actor could not learn. The flags describe what it starts from."""
    training, ppo = config.training, config.training.ppo
    if ppo.share == 1 and not ppo.uses_cameras:
        if not training.network.has_state_policy:
            raise UserError(
                "training.ppo.share is 1, and this network does not contain the state policy that"
                " PPO would train: lower the share, or start from config/paper.yaml"
            )
        if not has_policy:
            raise UserError(
                "training.ppo.share is 1, so nothing would learn from the cameras:"
                " add --from POLICY, or lower the share"
            )
    has_teacher = has_state_policy or (ppo.share > 0 and not ppo.uses_cameras)
    if training.warm_start == "none" and ppo.share < 1 and not has_teacher:
        raise UserError(
            "training.warm_start is none, so imitation would have no teacher:"
            " set training.ppo.share to 1, or train a state policy by PPO first"
        )


def _check_new_config(config: Config) -> None:
    from baxter_drl.task.feasibility import check_feasibility
    from baxter_drl.task.own_rewards import import_own_terms

    check_memory(config)
    check_feasibility(config.task)
    import_own_terms(config.task)


def _load_resumed_config(
    run_directory: RunDirectory, user_file: Path | None, options: dict[str, Any]
) -> Config:
    """Return the stored configuration, if `user_file` names all the code that it runs."""
    from baxter_drl.task.own_rewards import import_own_terms

    config = load_config(run_directory.config)
    untrusted_base = config.model_copy(
        update={
            "task": config.task.model_copy(update={"own_rewards": ()}),
            "training": config.training.model_copy(update={"ray": None}),
        }
    )
    requested = load_config(user_file, base=untrusted_base, **options)
    confirmed = _list_executable_settings(requested)
    if missing := [name for name in _list_executable_settings(config) if name not in confirmed]:
        raise UserError(
            f"the run uses {' and '.join(missing)}, which only your own --config may name:"
            f" if you trust the run, add --config {shlex.quote(str(run_directory.config))}"
        )
    if requested != config:
        remedy = "pass that file as --config, alone" if confirmed else "resume without them"
        raise UserError(f"the options differ from {run_directory.config}: {remedy}")
    check_memory(config)
    import_own_terms(config.task)
    return config


def _list_executable_settings(config: Config) -> list[str]:
    """Describe each setting that makes training import a module or unpickle a host's replies."""
    settings = [f"the reward term {reward.function}" for reward in config.task.own_rewards]
    if config.training.ray:
        settings.append(f"the Ray cluster {config.training.ray!r}")
    return settings
