"""Steps the environments on request. It runs on this release and on 0.1.0.

Arguments: a file of actions, the environment count, and "state" or "cameras". For each line on
standard input, it runs about 36 steps and prints their count and their seconds. With the file
alone, it records the actions there. The file's directory holds release 0.1.0, whose task and
policy both releases use.
"""

import inspect
import itertools
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import baxter_drl  # noqa: F401

ENV_ID = "BaxterAssembly-v0"
_TASK_FILE = "config/task.yaml"
_EPISODE_COUNT = 96
_TICK_COUNT = 36  # of a typical assembly


def record_actions(path: Path) -> None:
    """Write (episodes, ticks, 16) actions, for the seeds from 0."""
    import onnxruntime

    policy_path = path.parent / "policies/standard.onnx"
    session = onnxruntime.InferenceSession(policy_path)
    env = gymnasium.make(ENV_ID, randomize=True, config=path.parent / _TASK_FILE)
    actions = np.zeros((_EPISODE_COUNT, _TICK_COUNT, 16), np.float32)
    for seed, episode_actions in enumerate(actions):
        observation, _ = env.reset(seed=seed)
        for action in episode_actions:
            inputs = {name: values[None] for name, values in observation.items()}
            action[:] = session.run(["action"], inputs)[0][0]
            observation, *_ = env.step(action)
    np.save(path, actions)


def generate_steps(actions_path: Path, env_count: int, mode: str) -> Iterator[None]:
    """Play the recorded episodes for ever, and yield after each call of `step`."""
    actions = np.load(actions_path)
    options: dict[str, Any] = {"randomize": True, "observation_mode": mode}
    with gymnasium.make(ENV_ID) as probe:
        if "cameras" in inspect.signature(type(probe.unwrapped)).parameters:  # release 0.1.0
            options = {"randomize": True, "cameras": mode == "cameras"}
    options["config"] = actions_path.parent / _TASK_FILE
    env: Any
    if env_count == 1:
        env, episodes = gymnasium.make(ENV_ID, **options), list(enumerate(actions))
    else:
        env = gymnasium.make_vec(ENV_ID, env_count, **options)
        seeds = range(0, len(actions), env_count)
        episodes = [(seed, actions[seed : seed + env_count].swapaxes(0, 1)) for seed in seeds]
    for seed, episode_actions in itertools.cycle(episodes):
        env.reset(seed=seed)
        for action in episode_actions:
            env.step(action)
            yield


def serve_requests(actions_path: Path, env_count: int, mode: str) -> None:
    """Run one slice of steps for each line of standard input."""
    steps, call_count = generate_steps(actions_path, env_count, mode), _TICK_COUNT // env_count
    for _ in sys.stdin:
        start_time = time.perf_counter()
        step_count = env_count * len(list(itertools.islice(steps, call_count)))
        print(step_count, time.perf_counter() - start_time, flush=True)


if __name__ == "__main__":
    path, *arguments = sys.argv[1:]
    if arguments:
        serve_requests(Path(path), int(arguments[0]), arguments[1])
    else:
        record_actions(Path(path))
