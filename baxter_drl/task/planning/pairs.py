"""Pairs the two parts' grasps, so that the hands stay apart in the assembly. In metres."""

from collections.abc import Iterator, Sequence

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.errors import UserError
from baxter_drl.geometry.transforms import X_AXIS, create_rotation, invert_transform
from baxter_drl.robot import blocks
from baxter_drl.robot.clearances import BLOCK_MARGIN, HAND_MARGIN
from baxter_drl.robot.hand_shape import create_hand_shape
from baxter_drl.task.cad.fit import Fit
from baxter_drl.task.camera import project_hand_points
from baxter_drl.task.parts.geometry import wrap_roll
from baxter_drl.task.planning.grasps import GraspOption

_MAX_MISMATCH = np.radians(61)  # between the start rolls, of which each hand makes up half
_HAND_RESERVE, _BLOCK_RESERVE = 0.003, 0.012  # past the limiter's margins, for errors of the grasps
_VIEW_MARGIN = 0.08  # of the image, at each edge
_CHUNK_SIZE = 4096


def list_pairs(
    task: Task, fit: Fit, options: Sequence[Sequence[GraspOption]]
) -> Iterator[tuple[GraspOption, GraspOption]]:
    """Yield pairs from the socket's and the peg's `options`, the cheapest first."""
    mates = [invert_transform(np.array([o.frame for o in group]))[..., 3] for group in options]
    pixels = [project_hand_points(task, mate) / task.camera.pixels for mate in mates]
    is_hidden = [abs(pixel - 0.5).max(1) > 0.5 - _VIEW_MARGIN for pixel in pixels]
    # A long lever turns a small error of the wrist into a large one of the tip.
    socket_costs, peg_costs = (
        [o.cost for o in group] + hidden + np.linalg.norm(mate[:, :3], axis=1) / 0.15
        for group, hidden, mate in zip(options, is_hidden, mates, strict=True)
    )
    socket_rolls, peg_rolls = (np.array([o.roll for o in group]) for group in options)
    mismatches = wrap_roll(socket_rolls[:, None] + peg_rolls, fit.symmetry)
    costs = socket_costs[:, None] + peg_costs + 2 * abs(mismatches)
    is_possible = abs(mismatches) < _MAX_MISMATCH
    if not is_possible.any():
        raise UserError(
            "the parts can be grasped only at rolls that differ by"
            f" {np.degrees(abs(mismatches).min()):.0f} degrees from their assembled pose, and the"
            f" hands make up at most {np.degrees(_MAX_MISMATCH):.0f}"
        )
    is_possible &= ~(is_hidden[0][:, None] & is_hidden[1])
    if not is_possible.any():
        raise UserError(
            f"neither camera's view of {task.camera.view_degrees:g} degrees holds the point where"
            " the parts meet, at any grasp: it is too far from the surfaces that can be grasped"
        )
    pairs = np.argwhere(is_possible)[np.argsort(costs[is_possible], kind="stable")]

    spheres = [np.array([_list_sphere_centres(o) for o in group]) for group in options]
    hand_radii = create_hand_shape(options[0][0].fingers, True).radii
    groups = [
        (slice(len(hand_radii)), hand_radii, HAND_MARGIN + _HAND_RESERVE),
        (
            slice(len(hand_radii), None),
            np.array(task.protections.block_radii[1:]),
            BLOCK_MARGIN + _BLOCK_RESERVE,
        ),
    ]
    best_slack = -np.inf
    for start in range(0, len(pairs), _CHUNK_SIZE):
        sockets, pegs = pairs[start : start + _CHUNK_SIZE].T
        poses = create_rotation(X_AXIS, mismatches[sockets, pegs]) @ fit.get_other_pose(fit.depth)
        both = np.array([spheres[0][sockets], spheres[1][pegs] @ poses.swapaxes(1, 2)])
        centres = both[..., :3].transpose(0, 2, 3, 1).astype(np.float32)
        slacks = np.min(
            [
                blocks.compute_sphere_clearances(centres[:, rows], radii, centres[:, rows]).min(
                    (0, 1)
                )
                - margin
                for rows, radii, margin in groups
            ],
            0,
        )
        best_slack = max(best_slack, slacks.max())
        for index in np.flatnonzero(slacks > 0):
            yield options[0][sockets[index]], options[1][pegs[index]]
    if best_slack <= 0:
        raise UserError(
            f"the assembly is too short for two hands: at their best grasps, they would need to be"
            f" {-best_slack * 1000:.1f} mm further apart. Lengthen a part, or give it a handle"
        )


def _list_sphere_centres(option: GraspOption) -> Array:
    """Return the (K, 4) centres of the hand's spheres and collision blocks, in the part."""
    centres = create_hand_shape(option.fingers, True).centres
    return np.vstack([centres, blocks.HAND_CENTRES]) @ option.frame.T
