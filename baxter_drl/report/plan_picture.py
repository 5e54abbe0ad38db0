"""A picture of a task's plan: how each part starts and is held, and how the two join."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.meshes import compute_normals, triangulate_pieces
from baxter_drl.geometry.pieces import ConvexPiece
from baxter_drl.geometry.transforms import create_pose, invert_transform, transform_points
from baxter_drl.robot.grippers import FINGER_THICKNESS, PAD_BOUNDS, SHANK_BOUNDS
from baxter_drl.sim.scene import FIXTURE_COLOUR
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.parts.geometry import PartGeometry

# Each row is the direction of the picture's right, of its top, and towards the viewer.
_SIDE_VIEW = np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)])
_END_VIEW = np.array([(0, 1, 0), (0, 0, 1), (1, 0, 0)])
_HAND_RGBA = (0.55, 0.55, 0.55, 0.3)
_Mesh = tuple[Array, Sequence[float]]  # (T, 3, 3) triangles, and their RGBA colour


def render_plan(task: Task) -> bytes:
    """Return a PNG file."""
    geometry = get_geometry(task)
    figure = Figure(figsize=(13, 8), layout="constrained")
    panels = figure.subplot_mosaic("abcd;eeee", height_ratios=(1, 1.2))
    joined = []
    for arm, (part, values) in enumerate(zip(geometry.parts, task.parts, strict=True)):
        meshes: list[_Mesh] = [(part.visual_mesh, (*values.colour, 1))]
        meshes.append((_create_hand_mesh(part), _HAND_RGBA))
        mating_frame = geometry.approach_frames[arm] @ create_pose((geometry.depth / 2, 0, 0))
        table_frame = create_pose((0, 0, task.table.height), (0, 0, -np.pi / 2))
        pose = invert_transform(table_frame) @ mating_frame @ invert_transform(part.mating_frame)
        joined += [(transform_points(pose, triangles), colour) for triangles, colour in meshes]
        if part.fixture:
            meshes.append((part.fixture.visual_mesh, (*FIXTURE_COLOUR, 1)))
        side, end = panels["ac"[arm]], panels["bd"[arm]]
        _draw_meshes(side, meshes, _SIDE_VIEW, f"The {part.name} at the start")
        fingers = f"{values.grasp.fingers.capitalize()} fingers in slot {values.grasp.slot}"
        _draw_meshes(end, meshes, _END_VIEW, f"{fingers},\non {part.grasp_width * 1000:.1f} mm")
    title = (
        f"Assembled, as the robot sees it: {geometry.depth * 1000:.1f} mm deep, with"
        f" {geometry.clearance * 1000:.2f} mm on each side"
    )
    _draw_meshes(panels["e"], joined, _SIDE_VIEW, title)
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=90)
    return content.getvalue()


def _create_hand_mesh(part: PartGeometry) -> Array:
    """Return the triangles of both closed fingers and the gripper, in the part's frame."""
    boxes: list[tuple[tuple[float, ...], tuple[float, ...]]] = [
        ((0, 0, -0.133), (0.055, max(0.105, part.grasp_width), 0.052))
    ]
    for (x, z), (end_x, end_z) in (PAD_BOUNDS, SHANK_BOUNDS):
        for sign in (-1, 1):
            y = sign * (part.grasp_width + FINGER_THICKNESS) / 2
            boxes.append(((0, y, (z + end_z) / 2), (end_x - x, FINGER_THICKNESS, end_z - z)))
    return triangulate_pieces(
        [
            ConvexPiece("box", part.grasp_frame @ create_pose(at), np.array(size))
            for at, size in boxes
        ]
    )


def _draw_meshes(axes: Axes, meshes: Sequence[_Mesh], view: Array, title: str) -> None:
    triangles = np.concatenate([mesh for mesh, _ in meshes]) @ view.T * 1000
    colours = np.concatenate([np.tile(colour, (len(mesh), 1)) for mesh, colour in meshes])
    normals = compute_normals(triangles)
    colours[:, :3] *= 0.6 + 0.4 * (normals @ (0.3, 0.5, 0.8)).clip(0, 1)[:, None]
    order = np.argsort(triangles[..., 2].mean(1))
    order = order[normals[order, 2] > 0]
    polygons = list(triangles[order, :, :2])
    axes.add_collection(PolyCollection(polygons, facecolors=colours[order], antialiased=False))
    axes.axhline(0, color="black", linewidth=1)
    axes.autoscale()
    axes.set_aspect("equal", "datalim")
    axes.set(title=title, xlabel="mm", ylabel="mm above the table")
