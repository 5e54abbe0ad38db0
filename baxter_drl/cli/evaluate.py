"""Score a policy or the expert in a simulator, without ROS."""

import argparse
import json
from pathlib import Path

from baxter_drl.config.task import CONDITIONS, LEVELS
from baxter_drl.config.training import FIRST_EVALUATION_SEED, SIMULATORS
from baxter_drl.errors import UserError
from baxter_drl.robot.graph_topics import EXTERNAL


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    parser.add_argument(
        "--policy",
        default="pretrained",
        help="an ONNX file, a run directory, pretrained, expert, or python:MODULE:FACTORY",
    )
    parser.add_argument("--sim", type=str.lower, choices=SIMULATORS, default="mujoco")
    parser.add_argument("--level", type=str.lower, choices=LEVELS, help="default: the policy's own")
    for name, meaning in CONDITIONS.items():
        parser.add_argument(f"--{name}", action="store_true", help=meaning.lower().rstrip("."))
    parser.add_argument("--config", type=Path, metavar="FILE", help="YAML with the keys to change")
    parser.add_argument("--episodes", type=int, default=100, metavar="N")
    parser.add_argument(
        "--seed", type=int, default=FIRST_EVALUATION_SEED, metavar="S", help="the first"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="gets evaluations/NAME/")
    parser.add_argument("--record", action="store_true", help="write a bag for each episode")
    parser.add_argument(
        "--videos", type=int, default=0, metavar="N", help="write the first N episodes as videos"
    )
    parser.add_argument("--json", action="store_true", help="print result.json")


def run_command(arguments: argparse.Namespace) -> None:
    """Run the command."""
    from tqdm import tqdm

    from baxter_drl.evaluation.episodes import evaluate_policy
    from baxter_drl.evaluation.recording import Recording
    from baxter_drl.evaluation.results import (
        EvaluationResults,
        create_evaluation_directory,
        create_seed_range,
    )
    from baxter_drl.policy.choice import EXPERT, PolicyChoice
    from baxter_drl.sim.randomization.conditions import Conditions

    seeds = create_seed_range(arguments.seed, arguments.episodes)
    if arguments.videos < 0:
        raise UserError(f"--videos is {arguments.videos}: choose 0 or more")
    choice = PolicyChoice(arguments.policy, arguments.config, arguments.level)
    if choice.name == EXTERNAL:
        raise UserError("a node of your own needs the graph: launch sim_policy policy:=external")
    if choice.name == EXPERT and arguments.blind:
        raise UserError("the expert uses no images: leave out --blind, or name a policy")
    config = choice.create_config(arguments.config, arguments.level)
    conditions = {name: getattr(arguments, name) for name in CONDITIONS}
    results = EvaluationResults(
        create_evaluation_directory(arguments.out, choice.path, config, arguments.sim),
        len(seeds),
        sim=arguments.sim,
        **conditions,
        level=config.task.level,
        graph=False,
        **choice.describe_policy(),
    )
    recording = None
    if arguments.record or arguments.videos:
        about = results.subject | {"config": config.model_dump(mode="json")}
        recording = Recording(
            results.directory, about, seeds[0], arguments.record, arguments.videos
        )
    outcomes = evaluate_policy(
        config.task, choice.name, arguments.sim, Conditions(**conditions), seeds, recording
    )
    for outcome in tqdm(outcomes, total=len(seeds), unit="episode", leave=False, disable=None):
        results.add_outcome(outcome)
        results.write_files()
    print(
        json.dumps(results.build_result(), indent=2) if arguments.json else results.format_summary()
    )
