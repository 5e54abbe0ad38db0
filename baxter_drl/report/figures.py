"""The plots of an episode, and what all plots share."""

import io
import re
from collections.abc import Mapping

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from baxter_drl.arrays import Array
from baxter_drl.report.episodes import Episode
from baxter_drl.robot.constants import SIDES

_MAX_LABEL_LENGTH = 40
_MILLIMETRES = 1000
# By title: a pattern for the columns, and their scale.
_DIAGNOSIS_PANELS = {
    "Left arm's actions (rad/s)": (r"left_\w\d_action", 1),
    "Right arm's actions (rad/s)": (r"right_\w\d_action", 1),
    "Grippers' actions (255 is closed)": (r"\w+_gripper_action", 1),
    "The limiter's change to the actions (rad/s)": (r"\w+_limiter_change", 1),
    "Force on the hands (N)": (r"\w+_force", 1),
    "The socket from the left hand (mm)": (r"socket_in_hand_\w+", _MILLIMETRES),
    "The peg from the right hand (mm)": (r"peg_in_hand_\w+", _MILLIMETRES),
    "The peg's tip from the bore's mouth (mm)": (r"peg_in_socket_\w+", _MILLIMETRES),
}


def create_reward_figure(episode: Episode) -> Figure:
    """Plot each reward term over the episode's time."""
    figure = Figure(figsize=(8, 4.6), layout="constrained")
    totals, ticks = figure.subplots(2, sharex=True, height_ratios=(3, 2))
    for axes, values in (
        (totals, episode.get_cumulative_rewards()),
        (ticks, episode.get_tick_rewards()),
    ):
        labels = [format_label(term) for term in episode.terms]
        axes.plot(episode.seconds, values, label=labels, drawstyle="steps-post")
        for event_time in episode.event_times.values():
            axes.axvline(event_time, color="grey", linestyle=":")
    for name, event_time in episode.event_times.items():
        alignment = {"transform": totals.get_xaxis_transform(), "ha": "right", "va": "top"}
        totals.text(event_time, 0.98, f"{name}, {event_time:.1f} s ", rotation=90, **alignment)
    totals.set_ylabel("Reward so far")
    ticks.set_yscale("symlog", linthresh=0.1)
    ticks.set(xlabel="Time (s)", ylabel="Reward in each tick")
    figure.legend(*totals.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure


def create_diagnosis_figure(columns: Mapping[str, Array]) -> Figure:
    """Plot `Episode.create_diagnosis_table`. A panel without any value is left out."""
    panels = {
        title: (names, scale)
        for title, (pattern, scale) in _DIAGNOSIS_PANELS.items()
        if (
            names := [
                n for n in columns if re.fullmatch(pattern, n) and np.isfinite(columns[n]).any()
            ]
        )
    }
    figure = Figure(figsize=(9, 0.6 + 1.5 * len(panels)), layout="constrained")
    all_axes = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0] if panels else ()
    for axes, (title, (names, scale)) in zip(all_axes, panels.items(), strict=True):
        colours: dict[str, str] = {}  # an estimate has the colour of its true value
        for name in names:
            words = name.removesuffix("_action").split("_in_")[-1].split("_")
            label = " ".join(words[1:] if len(names) > len(SIDES) else words[:1])
            colour = colours.setdefault(label.split()[0], f"C{len(colours)}")
            style = "--" if name.endswith("_estimated") else "-"
            axes.plot(columns["seconds"], scale * columns[name], style, color=colour, label=label)
        if scale == _MILLIMETRES:
            axes.set_yscale("symlog", linthresh=10)
            axes.yaxis.set_major_formatter("{x:g}")
        axes.set_title(title, loc="left", fontsize="medium")
        axes.legend(
            loc="upper left",
            bbox_to_anchor=(1, 1.1),
            frameon=False,
            fontsize="small",
            ncols=1 + (len(names) > 4),
        )
    figure.supxlabel("Time (s)", fontsize="medium")
    return figure


def render_figure(figure: Figure, file_format: str) -> bytes:
    """Return `figure` as the bytes of an svg or pdf file."""
    content = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(content, format=file_format)
    return content.getvalue()


def format_label(text: str, max_length: int = _MAX_LABEL_LENGTH) -> str:
    """Control characters would make the SVG invalid, and a long label would hide the plot."""
    label = "".join(char if char.isprintable() else " " for char in text.replace("_", " "))
    if len(label) > max_length:
        label = f"{label[:max_length]}..."
    return label.replace("$", r"\$")  # or it would be parsed as mathematics
