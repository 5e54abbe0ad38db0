"""The scripted expert, for a batch of N environments. Lengths are in metres."""

import dataclasses

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import (
    Y_AXIS,
    Z_AXIS,
    compose_transforms,
    compute_norm,
    compute_yaw,
    convert_to_rotation_vector,
    create_pose,
    create_rotation,
    rotate_into_frame,
)
from baxter_drl.robot.clearances import TABLE_MARGIN
from baxter_drl.robot.constants import TICK, get_joint_angles
from baxter_drl.robot.hand_shape import compute_fingertip_heights, create_hand_shapes
from baxter_drl.robot.kinematics import compute_hand_poses
from baxter_drl.robot.response import Response
from baxter_drl.task.motion import TURN_SPEED, convert_motions_to_actions, create_motion_constants
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.situation import Situation
from baxter_drl.task.turns import compute_hand_turns, compute_part_turns

_MAX_LEAN = 0.015  # rad towards the other hand, of a hand that grasps upright
_GAIN_NAMES = ("reach", "descent", "turn", "carry")  # of `Pace`; a slower robot gets lower ones
_VELOCITY_TICKS = 2  # over which a hand's velocity is measured
_VERTICAL_VISIBILITY = 0.3  # of an offset between the parts, relative to a sideways one
_MIN_VISIBLE_OFFSET = 0.003
# Distances between the mating frames, and the fractions of `pace.stride` at them.
_STRIDE_PROFILE = (-0.007, -0.003), (1, 0.45)
_MIN_CRUISE_HEIGHT = 0.045  # above the grasp, where the fingers pass over the part
_CRUISE_MARGIN = 0.021  # of the tool point over the part's top


def _compute_ramp(value: Array, start: Array | float, end: float) -> Array:
    """Return 0 up to `start`, 1 from `end`, and a linear rise between them."""
    return np.minimum(np.maximum((value - start) / (end - start), 0.0), 1.0)


def displace_parts(task: Task, situation: Situation, errors: Array) -> Situation:
    """Return the situation if each part were displaced by (N, 2, 3) `errors`, in its own frame.

    Carried parts stay held. An expert that is given this misses its target by as much.
    """
    parts = compose_transforms(situation.state.parts, create_pose(errors))
    displaced = Situation(task, dataclasses.replace(situation.state, parts=parts))
    is_carried = situation.carried[:, None]
    displaced.held = np.where(is_carried, situation.held, displaced.held)
    displaced.heights = np.where(is_carried, situation.heights, displaced.heights)
    return displaced


class Expert:
    """Lowers each hand as it centres over its part, and inserts as the parts align.

    It has no memory beyond the joint history, so it can label any state that a student reaches.
    """

    def __init__(self, task: Task, meeting_range: float = 0.0) -> None:
        """Within `meeting_range` of `task.assembly.point`, horizontally, the parts meet halfway."""
        self._task = task
        self._max_shifts = np.array([meeting_range, meeting_range, 0])
        time_scale = Response.create_from_task(task).time_scale
        self._pace = task.pace.model_copy(
            update={name: getattr(task.pace, name) / time_scale for name in _GAIN_NAMES}
        )
        self._geometry = get_geometry(task)
        self._constants = create_motion_constants(task)
        grasp_leans = np.arcsin(self._geometry.grasp_frames[:, 0, 2])
        self._max_leans = _MAX_LEAN + grasp_leans / 4
        self._tips = create_hand_shapes(task).tips
        overhangs = self._geometry.tops - self._geometry.grasp_frames[:, 2, 3]
        self._cruise_heights = np.maximum(overhangs + _CRUISE_MARGIN, _MIN_CRUISE_HEIGHT)

    def compute_actions(self, situation: Situation, joints: Array) -> Array:
        """Return (N, 16) float32 actions, given the (N, 5, 16) history of readings `joints`."""
        motions = self.compute_motions(situation, joints)
        angles = get_joint_angles(joints[:, -1]).astype(float)
        return convert_motions_to_actions(motions, angles, self._constants).astype(np.float32)

    def compute_motions(self, situation: Situation, joints: Array) -> Array:
        """Return (N, 2, 7) motions, given the (N, 5, 16) history of readings `joints`."""
        angles = get_joint_angles(joints[:, [-1 - _VELOCITY_TICKS, -1]]).astype(float)
        earlier_hands, measured_hands = compute_hand_poses(
            angles, self._constants["links"]
        ).swapaxes(0, 1)
        travels = [
            (measured_hands - earlier_hands)[..., :3, 3],
            _compute_rotation_error(earlier_hands, measured_hands),
        ]
        measured_twists = np.concatenate(travels, -1) / (_VELOCITY_TICKS * TICK)
        is_held = situation.held[..., None]
        twists = np.zeros_like(measured_twists)  # in the base frame
        should_close = situation.held
        if not is_held.all():
            twists, is_ready = self._compute_reach_twists(situation, measured_twists)
            should_close = should_close | is_ready
        if is_held.any():
            twists = np.where(
                is_held, self._compute_carry_twists(situation, measured_hands), twists
            )

        twists -= self._pace.damping * measured_twists

        limits = self._task.limits
        heights = (
            compute_fingertip_heights(situation.hands, self._tips)
            - situation.state.table_height[:, None]
        )
        horizon = (
            limits.look_ahead
            + Response.create_from_task(self._task).coasting_time
            * self._task.has_onboard_controller
        )
        max_descent = self._pace.table * np.maximum(heights - TABLE_MARGIN, 0) / horizon
        twists[..., 2] = np.maximum(twists[..., 2], -max_descent)
        halves = twists.reshape(*twists.shape[:-1], 2, 3)
        halves = (
            halves / np.maximum(compute_norm(halves), (limits.hand_speed, TURN_SPEED))[..., None]
        )
        in_hands = rotate_into_frame(situation.hands[..., None, :, :], halves).reshape(twists.shape)
        return np.concatenate([in_hands, np.where(should_close, 1.0, -1.0)[..., None]], -1)

    def _compute_reach_twists(
        self, situation: Situation, measured_twists: Array
    ) -> tuple[Array, Array]:
        """Return (N, 2, 6) twists towards the grasps, and (N, 2) flags to close the grippers."""
        pace, geometry, hands = self._pace, self._geometry, situation.hands
        level_parts = create_rotation(Z_AXIS, compute_yaw(situation.state.parts))
        targets = compose_transforms(level_parts, geometry.grasp_frames)
        rotation_error = _compute_rotation_error(hands, targets)
        if self._task.has_wide_turns:
            turns = compute_part_turns(situation.state.parts, geometry.start_yaws)
            rotation_error = self._choose_direction(rotation_error, situation, turns)
        error = situation.grasps[..., :3, 3] - hands[..., :3, 3]
        # The misalignment is in units of the clearance on each side of the open fingers.
        weighted_error = rotate_into_frame(level_parts, error) * (0.7, 1, 0)
        weighted_error[..., 2] = 0.04 * compute_norm(rotation_error)
        misalignment = compute_norm(weighted_error) / (
            (geometry.grippers.open_gaps - geometry.grasp_widths) / 2
        )

        height = hands[..., 2, 3] - situation.state.table_height[:, None]
        height -= geometry.grasp_frames[:, 2, 3]
        gaps = situation.state.gaps
        closure = 1 - _compute_ramp(gaps, geometry.grasp_widths, geometry.grippers.open_gaps)
        has_missed = gaps < geometry.grasp_widths - 0.002
        is_centred = misalignment < pace.closing_offset + 0.5 * closure
        # Readings that put a hand lower than it is make the limiter stop it above the grasp.
        stall = 1 - _compute_ramp(abs(measured_twists[..., 2]), 0.004, 0.012)
        is_low = height < pace.closing_height + 0.01 * closure + 0.012 * stall
        should_close = ~has_missed & is_centred & is_low

        target_height = self._cruise_heights * _compute_ramp(misalignment, 0.45, 1.0)
        target_height += 0.04 * _compute_ramp(misalignment, 1.0, 4.0)
        opening_height = self._cruise_heights * _compute_ramp(closure, 0.2, 0.6)
        target_height = np.maximum(
            target_height, opening_height * (~should_close & (height > 0.015))
        )
        # Low fingers that are far from the grasp rise first, or they would push the part away.
        is_beside = 1 - _compute_ramp(height - self._cruise_heights, -0.02, -0.005)
        push_risk = _compute_ramp(misalignment, 1.0, 1.5) * is_beside
        linear = pace.reach * error * (1 - 0.9 * push_risk)[..., None]
        linear[..., 2] = pace.descent * (target_height - height)
        return np.concatenate([linear, pace.turn * rotation_error], -1), should_close

    def _compute_carry_twists(self, situation: Situation, measured_hands: Array) -> Array:
        """Return (N, 2, 6) twists that bring the mating frames together."""
        pace, geometry, mates = self._pace, self._geometry, situation.mates
        approach_frames = geometry.approach_frames
        # An offset that both parts share is hard to see and does no harm, so it is not corrected.
        expected_mates = compose_transforms(measured_hands, geometry.mating_frames_in_hands)
        offsets = (mates - expected_mates)[..., :3, 3] * situation.held[..., None]
        held_count = np.maximum(situation.held.sum(-1), 1)[..., None, None]
        meeting_point = approach_frames[:, :3, 3] + offsets.sum(-2, keepdims=True) / held_count
        shifts = mates[..., :3, 3].mean(-2, keepdims=True) - meeting_point
        shifts *= situation.held.prod(-1)[..., None, None]
        meeting_point += shifts.clip(-self._max_shifts, self._max_shifts)

        # A part that has tilted up in its hand stays so, and the insertion straightens it. To level
        # it, the hand would lean towards the other, and the limiter would stop both.
        tilts = np.maximum(situation.part_poses[..., :2, 4] - self._max_leans, 0.0)
        targets = compose_transforms(approach_frames, create_rotation(Y_AXIS, -tilts))
        separation = np.where(
            situation.held.all(-1), self._compute_separation(situation, tilts), pace.waiting
        )
        hand_positions = situation.hands[..., :3, 3]
        levers = rotate_into_frame(mates, mates[..., :3, 3] - hand_positions)
        goals = meeting_point - approach_frames[:, :3, 0] * separation[..., None, None] / 2
        goals -= np.einsum("...ij,...j->...i", targets[..., :3, :3], levers)

        lift = _compute_ramp(situation.heights - geometry.fixture_depths, -0.003, pace.clear)[
            ..., None
        ]
        linear = pace.carry * (goals - hand_positions)
        linear[..., :2] *= lift
        rotation_error = _compute_rotation_error(mates, targets)
        if self._task.has_wide_turns:
            rotation_error = self._choose_direction(rotation_error, situation, 0.0)
            # Hands that still lean towards each other would be stopped by the limiter.
            linear[..., :2] *= 1 - _compute_ramp(compute_norm(rotation_error), 0.8, 1.4)[..., None]
        return np.concatenate([linear, pace.turn * lift * rotation_error], -1)

    def _choose_direction(self, errors: Array, situation: Situation, turns: Array | float) -> Array:
        """Return the (N, 2, 3) rotation `errors`. Large ones wind to end at `turns`."""
        changes = situation.state.angles - self._constants["start"]
        remaining = turns - compute_hand_turns(situation.hands, changes, self._geometry.start_yaws)
        return np.where(abs(remaining[..., None]) > 2, remaining[..., None] * (0, 0, 1), errors)

    def _compute_separation(self, situation: Situation, tilts: Array) -> Array:
        """Return the (N,) target distance between the mating frames. It is negative if inserted.

        The cameras can hardly tell a vertical offset from a longer gap. So the parts meet in spite
        of one, and slide into line while they touch, where the gap is known to be zero.
        """
        geometry, distance = self._geometry, -situation.depth
        skew = np.maximum(situation.skew - tilts.sum(-1), 0)
        tolerance = geometry.clearance + geometry.lead_in
        visible_offset = abs(situation.part_poses[:, 2, 1:3] * (1, _VERTICAL_VISIBILITY)).max(-1)
        misalignment = (visible_offset + 0.02 * skew) / max(tolerance, _MIN_VISIBLE_OFFSET)
        is_free = ~(situation.in_bore & (situation.depth > 0.003) & (skew < 0.2))

        # A lagging arm cannot stop at once, so the parts meet slowly.
        stride = self._pace.stride * np.interp(distance, *_STRIDE_PROFILE)
        stride += 0.7 * np.maximum(distance - 0.03, 0) + 0.3 * np.maximum(distance - 0.08, 0)
        is_on_rim = is_free * _compute_ramp(situation.off_axis / tolerance, 0.8, 1.2)
        is_on_rim *= 1 - _compute_ramp(distance, 0.0005, 0.002)
        end_gap = min(0.002, (geometry.max_depth - geometry.depth) / 3)
        advanced = np.maximum(distance - stride * (1 - is_on_rim), end_gap - geometry.max_depth)
        backoff = (0.015 + geometry.standoff) * _compute_ramp(misalignment, 1.5, 8)
        retracted = np.maximum(advanced, 0.015 + backoff)
        return advanced + (retracted - advanced) * is_free * _compute_ramp(misalignment, 0.7, 1.5)


def _compute_rotation_error(poses: Array, targets: Array) -> Array:
    """Return the (..., 3) rotation vector, in the base frame, from each pose to its target."""
    rotations = np.zeros(poses.shape)
    rotations[..., :3, :3] = np.einsum(
        "...ij,...kj->...ik", targets[..., :3, :3], poses[..., :3, :3]
    )
    rotations[..., 3, 3] = 1
    return convert_to_rotation_vector(rotations)
