"""The plots of runs, each with the text of its CSV file."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, PercentFormatter

from baxter_drl.arrays import Array
from baxter_drl.files import format_csv
from baxter_drl.report.comparison import Run, Score
from baxter_drl.report.figures import format_label

Rows = list[Sequence[str | float]]  # the header first

_GRID_SIZE = 200
_CURVES = {
    "Assembled": {"rollouts/success": "in training", "held_out/success": "held out"},
    "Return of an episode": {"rollouts/reward": "in training"},
    "Supervised loss": {"cloning/loss": "warm start", "imitation/loss": "imitation"},
    "PPO: KL divergence of a round": {"ppo/kl": "nats"},
    "PPO: entropy": {"ppo/entropy": "nats"},
    "PPO: value loss": {"ppo/value_loss": "mean square error"},
}
_STYLES: tuple[dict[str, Any], ...] = (
    {"linestyle": "-"},
    {"linestyle": "--", "marker": "o", "markersize": 3},
)


def create_learning_plot(groups: dict[str, list[Run]]) -> tuple[Figure, str]:
    """Plot each group's mean over its runs, in a band from the lowest to the highest."""
    figure = Figure(figsize=(11, 6 + 0.1 * len(groups)), layout="constrained")
    panels = figure.subplots(2, len(_CURVES) // 2, sharex=True).ravel()
    for axes, (title, curves) in zip(panels, _CURVES.items(), strict=True):
        handles = {}
        for (name, label), style in zip(curves.items(), _STYLES, strict=False):
            for index, runs in enumerate(groups.values()):
                if series := [run.scalars[name] for run in runs if name in run.scalars]:
                    _draw_band(axes, series, f"C{index}", style)
                    handles[label] = Line2D([], [], color="grey", **style)
        axes.legend(handles.values(), handles, frameon=False)
        axes.set(title=title, xlabel="Steps")
        axes.xaxis.set_major_formatter(EngFormatter())
    panels[0].set_ylim(-0.03, 1.03)
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    if len(groups) > 1:
        lines = [Line2D([], [], color=f"C{index}") for index in range(len(groups))]
        labels = map(format_label, groups)
        figure.legend(lines, labels, loc="outside lower center", ncols=3, frameon=False)
    rows: Rows = [("group", "run", "curve", "steps", "value")]
    names = [name for curves in _CURVES.values() for name in curves]
    for label, runs in groups.items():
        for run in runs:
            for name in filter(run.scalars.__contains__, names):
                points = run.scalars[name].tolist()
                rows += [(label, run.name, name, int(steps), value) for steps, value in points]
    return figure, format_csv(rows)


def create_score_plot(scores: Sequence[Score]) -> tuple[Figure, str]:
    """Plot each pooled success rate with its 95% interval, and each run's own as a mark."""
    figure = Figure(figsize=(11, 1 + 0.45 * len(scores)), layout="constrained")
    axes = figure.subplots()
    rows: Rows = [("group", "conditions", "run", "successes", "episodes", "low95", "high95")]
    for index, score in enumerate(scores):
        successes, episodes = score.totals
        rates = [count / total for count, total in score.counts.values()]
        axes.plot(score.interval, (index, index), color="C0", linewidth=2)
        axes.plot(successes / episodes, index, "o", color="C0")
        axes.plot(rates, [index] * len(rates), "|", color="black", markersize=12)
        key = score.group, score.conditions
        rows.append((*key, "", successes, episodes, *score.interval))
        rows += [(*key, name, *counts, "", "") for name, counts in score.counts.items()]
    labels = [f"{format_label(s.group, 60)}\n{format_label(s.conditions, 60)}" for s in scores]
    axes.set_yticks(range(len(scores)), labels, fontsize="small")
    axes.set(xlim=(-0.02, 1.02), ylim=(len(scores) - 0.5, -0.5), xlabel="Assembled")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure, format_csv(rows)


def _draw_band(axes: Axes, series: list[Array], colour: str, style: dict[str, Any]) -> None:
    """Each of the (n, 2) `series` counts only within its own range of steps."""
    steps = np.unique(np.concatenate([points[:, 0] for points in series]))
    if len(series) > 1:
        steps = steps[np.unique(np.linspace(0, len(steps) - 1, _GRID_SIZE).round().astype(int))]
    curves = [np.interp(steps, x, y, np.nan, np.nan) for x, y in map(np.transpose, series)]
    values = np.ma.masked_invalid(curves)
    axes.plot(steps, values.mean(0), color=colour, **style)
    axes.fill_between(steps, values.min(0), values.max(0), color=colour, alpha=0.2, linewidth=0)
