"""The calibration board as PDF: on one large page, or in tiles for an office printer."""

import io
import itertools

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from baxter_drl.arrays import Array
from baxter_drl.calibration.board import PITCH, CalibrationBoard
from baxter_drl.config.task import Task
from baxter_drl.robot import kinematics
from baxter_drl.task.parts.geometry import PART_NAMES

PAPER_SIZES = {"a4": (0.21, 0.297), "letter": (0.2159, 0.2794)}  # m, along x and y
_PAGE_MARGINS = np.array([0.022, 0.01])  # m on each side, for the captions and the printer
_INCH = 0.0254
_FLOOR_HEIGHT = -0.925  # m in the base frame, under Rethink's pedestal


def describe_table_position(task: Task) -> str:
    """Return the table's height, by landmarks that a tape measure can reach."""
    shoulders = _compute_joint_origins(task)[:, 1]
    return (
        f"The table top is {1000 * (shoulders[:, 2].mean() - task.table.height):.0f} mm below the"
        " axes of the shoulders' pitch joints (s1), and on Rethink's pedestal about"
        f" {1000 * (task.table.height - _FLOOR_HEIGHT):.0f} mm above the floor."
    )


def render_sheet(task: Task) -> bytes:
    """Return the board on one page, at full size."""
    board = CalibrationBoard(task)
    depth, width = board.size / 2
    axes = _draw_board(board, board.size, -board.size / 2, board.size / 2)
    caption = (
        f"Print at 100%: {2000 * width:.0f} x {2000 * depth:.0f} mm. This edge faces the robot."
        f" The tick lies {_describe_point(task, board.centre - (depth, 0))}."
    )
    axes.text(0, 0.012 - depth, caption, ha="center", fontsize=12)
    axes.plot([0, 0], [-depth, 0.009 - depth], "k")
    return _save_pages([axes])


def render_tiles(task: Task, paper: str) -> bytes:
    """Return the board on pages of `PAPER_SIZES[paper]`. Every cut runs between the markers."""
    board, page_size = CalibrationBoard(task), np.array(PAPER_SIZES[paper])
    centres = board.markers.mean(1)
    low, high = centres.min(0) - PITCH / 2, centres.max(0) + PITCH / 2
    tile_size = (page_size - 2 * _PAGE_MARGINS) // PITCH * PITCH
    row_count, column_count = np.ceil((high - low) / tile_size - 1e-6).astype(int).tolist()
    pages, cross = [], np.array([low[0] + 0.004, 0])
    for row, column in itertools.product(range(row_count), range(column_count)):
        tile_high = high - tile_size * (row, column)
        tile_low = np.maximum(tile_high - tile_size, low)
        axes = _draw_board(board, page_size, tile_low, tile_high)
        axes.set_axis_on()
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set(color="0.7", linewidth=0.4)
        depth, width = 1000 * (tile_high - tile_low)
        title = (
            f"Row {row + 1} of {row_count} from the top, column {column + 1} of {column_count} from"
            f" the left. Print at 100%: the frame is {width:.0f} x {depth:.0f} mm.\nCut along it,"
            " and tape the tiles edge to edge, with the bottom row nearest to the robot."
        )
        position = f"The cross lies {_describe_point(task, board.centre + cross)}."
        axes.figure.text(0.5, 0.965, title, ha="center", va="top", fontsize=9)
        axes.figure.text(0.5, 0.05, position, ha="center", fontsize=9)
        axes.plot(*cross[::-1], "k+", markersize=12)
        pages.append(axes)
    return _save_pages(pages)


def _compute_joint_origins(task: Task) -> Array:
    """Return the (2, joints, 3) origins with all angles at zero."""
    links = kinematics.get_link_matrices(task.arm_mounts)
    return kinematics.compute_joint_frames(np.zeros((2, 7)), links)[..., :3, 3]


def _describe_point(task: Task, point: Array) -> str:
    ahead, left = 1000 * (point - _compute_joint_origins(task)[:, 0, :2].mean(0))
    return (
        f"{ahead:.0f} mm ahead of the midpoint between the shoulders' vertical axes (s0),"
        f" and {round(left)} mm to the left"
    )


def _draw_board(board: CalibrationBoard, page_size: Array, low: Array, high: Array) -> Axes:
    """Return a page whose centre shows the board from `low` to `high`, at full size."""
    height, width = (high - low) / page_size
    figure = Figure(tuple(page_size[::-1] / _INCH))
    axes = figure.add_axes(((1 - width) / 2, (1 - height) / 2, width, height))
    axes.set_axis_off()
    half_depth, half_width = board.size / 2
    extent = (half_width, -half_width, -half_depth, half_depth)
    axes.imshow(
        board.render_markers(2000), "gray", interpolation="none", extent=extent, aspect="auto"
    )
    for name, area in zip(PART_NAMES, board.areas, strict=True):
        axes.fill(area[:, 1], area[:, 0], fill=False, linewidth=1)
        x, y = area.mean(0)
        axes.text(y, x, f"the {name}'s\ngrasp point", ha="center", clip_on=True)
    axes.set(xlim=(high[1], low[1]), ylim=(low[0], high[0]))
    return axes


def _save_pages(pages: list[Axes]) -> bytes:
    with PdfPages(content := io.BytesIO()) as document:
        for axes in pages:
            document.savefig(axes.figure)
    return content.getvalue()
