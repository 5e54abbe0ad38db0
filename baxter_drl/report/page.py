"""Builds a report."""

import base64
import itertools
import os
import tempfile
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from matplotlib.figure import Figure
from pydantic import ValidationError

from baxter_drl.bags.bag import Bag
from baxter_drl.bags.storage.files import find_bags
from baxter_drl.config.task import CONDITIONS
from baxter_drl.config.training import SIMULATORS
from baxter_drl.errors import UserError
from baxter_drl.evaluation.caveats import list_caveats
from baxter_drl.evaluation.results import compute_wilson_interval
from baxter_drl.files import format_table, write_atomically
from baxter_drl.policy.runtime import Policy
from baxter_drl.report.comparison import Run, Score, find_runs, pool_scores, read_groups
from baxter_drl.report.diagnosis import MAX_VIDEO_TICKS
from baxter_drl.report.episodes import Episode, read_episodes
from baxter_drl.report.figures import create_diagnosis_figure, create_reward_figure, render_figure
from baxter_drl.report.output_directory import (
    PAGE_NAME,
    check_output_directory,
    choose_default_directory,
    publish_files,
)
from baxter_drl.report.result_file import Conditions
from baxter_drl.report.run_figures import create_learning_plot, create_score_plot
from baxter_drl.report.runs import Evaluation
from baxter_drl.robot.constants import TICK
from baxter_drl.task.terminations import Ending

MAX_FAILURE_VIDEOS = 3
_MEDIA = {"webm": "video/webm", "svg": "image/svg+xml"}


def write_report(sources: list[Path], output_directory: Path | None, policy: str) -> Path:
    """Return the page's path. `policy` estimates the rewards of a bag that has none."""
    sources = list(dict.fromkeys(Path(os.path.abspath(path.expanduser())) for path in sources))
    runs: dict[Path, None] = {}
    bags: dict[Path, str] = {}  # their names
    for source in sources:
        if found_runs := find_runs(source):
            runs |= dict.fromkeys(found_runs)
        else:
            for bag in find_bags([source]):
                bags[bag] = "_".join(bag.relative_to(source).parts) or source.name
    if output_directory:
        output_directory = output_directory.expanduser().absolute()
        check_output_directory(output_directory, sources, [PAGE_NAME])  # before the slow videos
    with tempfile.TemporaryDirectory() as temporary_directory:
        report = _Report(Path(temporary_directory), Policy(policy))
        if runs:
            report.add_runs(read_groups(list(runs)))
        for bag, name in bags.items():
            report.add_bag(Bag(bag), name)
        files = report.write_files(", ".join(source.name for source in sources))
        if not output_directory:
            output_directory = choose_default_directory(sources, [file.name for file in files])
        publish_files(files, output_directory, sources)
    return output_directory / PAGE_NAME


class _Report:
    """Builds a report's files in a temporary directory."""

    def __init__(self, temporary_directory: Path, policy: Policy) -> None:
        self._temporary_directory = temporary_directory
        self._policy = policy
        self._files: list[Path] = []
        self._run_figures: dict[str, str] = {}  # data URIs, by their files' names
        self._scores: list[Score] = []
        self._evaluations: list[dict[str, object]] = []
        self._episodes: list[dict[str, object]] = []
        self._notes: list[str] = []

    def add_runs(self, groups: dict[str, list[Run]]) -> None:
        runs = [run for members in groups.values() for run in members]
        if trained_groups := {label: each for label, each in groups.items() if each[0].scalars}:
            self._run_figures["learning"] = self._add_plot(
                "learning", *create_learning_plot(trained_groups)
            )
        if len(runs) == 1:
            self._add_evaluations(runs[0].evaluations)
        elif scores := pool_scores(groups):
            self._scores = scores
            self._run_figures["scores"] = self._add_plot("scores", *create_score_plot(scores))

    def _add_evaluations(self, evaluations: list[Evaluation]) -> None:
        for evaluation in evaluations:
            name, result = evaluation.directory.name, evaluation.result
            video = evaluation.directory / "episode.webm"
            is_video_shown = video.exists() and not self._evaluations
            self._evaluations.append(
                result.model_dump()
                | {
                    "name": name,
                    "interval95": compute_wilson_interval(result.successes, result.episodes),
                    "caveats": evaluation.list_caveats(),
                    "video": is_video_shown and _create_data_uri("webm", video.read_bytes()),
                }
            )
            try:
                self._add_failures(evaluation)
            except UserError as error:
                self._notes.append(f"The failures of {name} are not shown: {error}")

    def add_bag(self, bag: Bag, name: str, verdict: str = "", remark: str = "") -> None:
        """`verdict` is the ending in episodes.csv, if the bag is from an evaluation."""
        conditions = _read_conditions(bag)
        caveats = list_caveats(conditions.model_dump()) if conditions else {}
        speed = conditions.speed if conditions else 1
        for episode in read_episodes(bag, self._policy, self._temporary_directory, name, speed):
            title = self._choose_unique_title(episode.name)
            ending = (
                verdict or episode.ending or ("guard_stop" if episode.stop_reason else "no ending")
            )
            facts = [remark, f"{ending} after {episode.seconds[-1]:.1f} s", episode.stop_reason]
            facts.append(f"reward {episode.get_cumulative_rewards()[-1].sum():.2f}")
            if episode.is_estimated:
                facts.append("estimated by the network, as the bag has no rewards")
            elif conditions and conditions.sim not in SIMULATORS and not verdict:
                facts.append("estimated by the monitor: a bag has no operator's verdict")
            table = format_table(*episode.create_table())
            entry: dict[str, object] = {
                "title": title,
                "facts": "; ".join(filter(None, facts)),
                "about": conditions,
                "caveats": caveats,
                "video": _create_data_uri("webm", episode.video_path.read_bytes()),
                "figure": self._add_plot(title, create_reward_figure(episode), table),
            }
            if ending != Ending.ASSEMBLED:
                entry |= self._add_diagnosis(episode, title)
            self._episodes.append(entry)
        self._notes += bag.notes

    def write_files(self, title: str) -> list[Path]:
        """Write the page, and return all of the report's files with the page last."""
        loader = jinja2.FileSystemLoader(Path(__file__).parent)
        template = jinja2.Environment(loader=loader, autoescape=True).get_template("page.html")
        page = template.render(
            conditions=CONDITIONS,
            title=title,
            figures=self._run_figures,
            scores=self._scores,
            evaluations=self._evaluations,
            episodes=self._episodes,
            notes=self._notes,
        )
        write_atomically(page_path := self._temporary_directory / PAGE_NAME, page)
        return [*self._files, page_path]

    def _add_plot(self, name: str, figure: Figure, table: str) -> str:
        """Write NAME.pdf and NAME.csv, and return the data URI for the page."""
        for suffix, content in ((".pdf", render_figure(figure, "pdf")), (".csv", table)):
            self._files.append(self._temporary_directory / (name + suffix))
            write_atomically(self._files[-1], content)
        return _create_data_uri("svg", render_figure(figure, "svg"))

    def _add_diagnosis(self, episode: Episode, title: str) -> dict[str, Any]:
        """Return the further keys of a failure's entry."""
        columns = episode.create_diagnosis_table()
        table = format_table(columns, np.column_stack(list(columns.values())))
        name = self._choose_unique_title(f"{title}_diagnosis")
        entry = {"diagnosis": self._add_plot(name, create_diagnosis_figure(columns), table)}
        episode.diagnosis.write_video(episode.video_path)
        entry["overview"] = _create_data_uri("webm", episode.video_path.read_bytes())
        if len(episode.seconds) <= MAX_VIDEO_TICKS + 1:  # the overview has the cameras too
            entry["video"] = ""
        return entry | {"diagnosis_name": name}

    def _choose_unique_title(self, name: str) -> str:
        """The bags a/b and a_b have the same name, and must not share their files."""
        candidates = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
        return next(
            title
            for title in candidates
            if not (self._temporary_directory / f"{title}.csv").exists()
        )

    def _add_failures(self, evaluation: Evaluation) -> None:
        unrecorded = []
        for row in evaluation.list_failures()[: max(MAX_FAILURE_VIDEOS - len(self._episodes), 0)]:
            title = f"{evaluation.directory.name}_episode_{row.number:04}"
            if (bag := evaluation.directory / f"bags/episode_{row.number:04}").exists():
                self.add_bag(Bag(bag), title, row.ending)
            elif row.seed is not None and evaluation.is_replayable():
                unrecorded.append((title, row.seed, row))
        if not unrecorded:
            return
        directory = Path(tempfile.mkdtemp(dir=self._temporary_directory))
        bags = evaluation.record_bags([seed for _, seed, _ in unrecorded], directory)
        for bag, (title, seed, row) in zip(bags, unrecorded, strict=True):
            remark = f"{row.ending} after {row.seconds:.1f} s. This is seed {seed} played again,"
            remark += f" without the guard and for at most {MAX_VIDEO_TICKS * TICK:g} s"
            self.add_bag(Bag(bag), title, remark=remark)


def _read_conditions(bag: Bag) -> Conditions | None:
    """Return None if the bag does not say how it was recorded."""
    try:
        return Conditions.model_validate(bag.about)
    except ValidationError:
        return None


def _create_data_uri(file_format: str, content: bytes) -> str:
    return f"data:{_MEDIA[file_format]};base64,{base64.b64encode(content).decode()}"
