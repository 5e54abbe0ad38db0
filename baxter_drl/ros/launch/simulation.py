"""The stages of sim_training and sim_policy."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from baxter_drl.config.loading import Config, load_config
from baxter_drl.config.task import CONDITIONS, Task
from baxter_drl.config.training import FIRST_EVALUATION_SEED
from baxter_drl.config.trust import sanitize_stored_task
from baxter_drl.errors import UserError
from baxter_drl.evaluation.results import (
    MAX_EPISODES,
    create_evaluation_directory,
    create_seed_range,
)
from baxter_drl.evaluation.run_directory import RunDirectory
from baxter_drl.policy.choice import EXPERT, PolicyChoice
from baxter_drl.policy.runtime import Policy
from baxter_drl.processes import count_cores
from baxter_drl.ros.launch.graph import Graph
from baxter_drl.ros.launch.isolation import claim_namespace
from baxter_drl.ros.launch.plan import Process, Stage, create_command_process
from baxter_drl.ros.launch.rviz import check_windows

TELEOP_STEPS = 6000  # a person needs more than the minute that a policy gets
_MIN_GRAPH_EPISODES = 10  # to repay a further graph's start
_MAX_GRAPHS = 4  # each takes 1 GB, and ROS discovers only 32 participants on one machine


def plan_sim_training(
    out: Path | None, resume: bool, episodes: int, rviz: bool, web: bool, gui: bool, **options: Any
) -> Iterator[Stage]:
    """Yield the stages of `sim_training`: training, evaluation in Gazebo, and the report."""
    create_seed_range(FIRST_EVALUATION_SEED, episodes)
    check_windows(rviz, gui)
    run = RunDirectory.choose_directory(out, resume)
    arguments = [f"--out={run.path}"]
    if resume:
        arguments.append("--resume")
    if rviz or web or gui:
        arguments.append("--latest")
    arguments += [f"--{name}={value}" for name, value in options.items() if value is not None]
    training = create_command_process("train", arguments)
    if rviz or web or gui:
        with _create_preview_stage(training, run, options, rviz, web, gui) as stage:
            yield stage
    else:
        yield Stage([training])
    # The user's file applies again, as only it may name reward modules or loosen limits.
    yield from plan_sim_policy(
        str(run.policy),
        "gazebo",
        episodes,
        FIRST_EVALUATION_SEED,
        level=options["level"],
        rviz=rviz,
        web=web,
        gui=gui,
        config=options["config"],
    )
    yield Stage([create_command_process("report", [str(run.path)])])


@contextlib.contextmanager
def _create_preview_stage(
    training: Process, run: RunDirectory, options: dict[str, Any], rviz: bool, web: bool, gui: bool
) -> Iterator[Stage]:
    file, level = options["config"], options["level"]
    base: Config | Task | None = None
    if run.config.exists():
        stored = load_config(run.config)
        base = stored.model_copy(update={"task": sanitize_stored_task(stored.task)})
    elif options["from"]:
        base = Policy(options["from"], file, level).task
    config = load_config(file, base=base, level=level)
    preview_task = config.task.model_copy(update={"max_steps": config.training.episode_steps})
    with tempfile.TemporaryDirectory() as temporary_directory, claim_namespace("/sim") as namespace:
        Path(temporary_directory, "config.yaml").write_text(
            load_config(base=preview_task).format_yaml()
        )
        graph = Graph(str(run.latest), Path(temporary_directory), on_robot=False)
        sim = options["sim"] or config.training.sim
        graph.nodes["simulator"] = {"sim": sim, "paced": True, "gui": gui}
        graph.nodes["runner"] |= {"follow": str(run.latest), "episodes": MAX_EPISODES, "seed": 0}
        with graph.create_stage(namespace, True, rviz, web, main_process=training) as stage:
            yield stage


def plan_sim_policy(
    policy: str,
    sim: str,
    episodes: int,
    seed: int,
    *,
    level: str | None = None,
    realtime: bool = False,
    record: str = "false",
    video: bool = True,
    rviz: bool = False,
    web: bool = False,
    gui: bool = False,
    out: Path | None = None,
    config: Path | None = None,
    keyboard: bool = False,
    graphs: int | None = None,
    **switches: bool,
) -> Iterator[Stage]:
    """Yield the stage of `sim_policy`. With `keyboard`, `teleop` gives the actions."""
    create_seed_range(seed, episodes)
    check_windows(rviz, gui)
    loaded = PolicyChoice(policy, config, level)
    if switches.get("blind") and loaded.name == EXPERT:
        raise UserError("the expert uses no images: leave out blind, or name a policy")
    resolved = loaded.create_config(config, level, TELEOP_STEPS if keyboard else None)
    is_watched = rviz or web or gui or keyboard
    has_own_code = not (loaded.path or loaded.name == EXPERT)
    needs_one_graph = is_watched or realtime or record != "false" or has_own_code
    graphs = _choose_graph_count(graphs, episodes, needs_one_graph)
    directory = create_evaluation_directory(out, loaded.path, resolved, sim)
    conditions = {"sim": sim, **dict.fromkeys(CONDITIONS, False), **switches}
    graph = Graph(loaded.name, directory, on_robot=False)
    graph.set_subject(
        **conditions,
        level=resolved.task.level,
        graph=True,
        realtime=realtime,
        keyboard=keyboard,
        **loaded.describe_policy(),
    )
    graph.nodes["simulator"] = conditions | {"paced": is_watched, "gui": gui}
    graph.nodes["runner"] |= {"episodes": episodes, "seed": seed, "film": video and not is_watched}
    graph.add_recorder(record)
    if keyboard:
        graph.add_teleop()
    with contextlib.ExitStack() as stack:
        namespace, *others = (stack.enter_context(claim_namespace("/sim")) for _ in range(graphs))
        graph.nodes["runner"]["other_graphs"] = " ".join(others)
        stage = stack.enter_context(graph.create_stage(namespace, not realtime, rviz, web))
        del graph.nodes["runner"]
        for other in others:
            copy = stack.enter_context(graph.create_stage(other, True, rviz=False, web=False))
            stage.processes.extend(copy.processes)
        yield stage


def _choose_graph_count(requested: int | None, episode_count: int, needs_one: bool) -> int:
    if requested is None:
        count = min(count_cores(), episode_count // _MIN_GRAPH_EPISODES, _MAX_GRAPHS)
        return 1 if needs_one else max(count, 1)
    if not 1 <= requested <= _MAX_GRAPHS:
        raise UserError(f"graphs:={requested} is not valid: choose 1 to {_MAX_GRAPHS}")
    if requested > 1 and needs_one:
        raise UserError(
            "only one graph can be watched, recorded, run in real time or driven by your own code:"
            " leave out graphs"
        )
    return requested
