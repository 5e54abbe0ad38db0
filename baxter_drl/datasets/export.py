"""Turns bags into a dataset. The output directory appears whole, or not at all."""

import itertools
import sys
import tempfile
from pathlib import Path

from tqdm import tqdm

from baxter_drl.bags.bag import Bag
from baxter_drl.bags.storage.files import find_bags
from baxter_drl.config.loading import load_config
from baxter_drl.datasets.episodes import VerdictReader, read_episodes, read_images
from baxter_drl.datasets.lerobot import LerobotWriter
from baxter_drl.errors import UserError
from baxter_drl.evaluation.results import MAX_EPISODES


def export_bags(sources: list[Path], directory: Path, is_assembled_only: bool) -> str:
    """Write the bags in `sources` to `directory` as a LeRobotDataset, and return a summary."""
    directory = directory.expanduser().resolve()
    if directory.exists() and any(directory.iterdir()):
        raise UserError(f"{directory} is not empty: choose another directory as --out")
    paths = find_bags(sources)
    if len(paths) > MAX_EPISODES:
        raise UserError(f"there are {len(paths):,} bags: export at most {MAX_EPISODES:,} at once")
    directory.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".partial", f".{directory.name}.", directory.parent) as parent:
        staging_directory = Path(parent, "dataset")
        summary = _write_dataset(paths, staging_directory, is_assembled_only)
        staging_directory.replace(directory)
    return f"{summary}\nDataset: {directory}"


def _write_dataset(paths: list[Path], directory: Path, is_assembled_only: bool) -> str:
    camera = (Bag(paths[0]).load_task() or load_config().task).camera
    writer, verdicts = LerobotWriter(directory, camera.pixels), VerdictReader()
    failure_count = 0
    for path in tqdm(paths, unit="bag", leave=False, disable=None):
        bag = Bag(path)
        if (task := bag.load_task()) and task.camera != camera:
            raise UserError(
                f"{path} has the camera {task.camera}, and {paths[0]} has {camera}:"
                " export them separately"
            )
        episodes = list(read_episodes(bag, verdicts.find_ending(path)))
        if not episodes:
            print(f"{path} is left out: it has no action that was executed", file=sys.stderr)
        failure_count += sum(not episode.is_assembled for episode in episodes)
        episodes = [each for each in episodes if each.is_assembled or not is_assembled_only]
        images = read_images(bag, camera, episodes)
        for episode in episodes:
            writer.add_episode(episode, itertools.islice(images, len(episode.actions)))
    if not writer.episode_count:
        missing = "an assembly" if failure_count else "an executed action"
        raise UserError(f"no bag has {missing}: record some with 'evaluate --record'")
    writer.write_metadata()
    failures = f"{failure_count:,} failures {'left out' if is_assembled_only else 'among them'}"
    return f"Exported {writer.episode_count:,} episodes ({failures}): {writer.frame_count:,} frames"
