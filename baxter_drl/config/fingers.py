"""The ways to mount Rethink's extended fingers with paddle tips. Lengths are in metres."""

from typing import Literal, NamedTuple

FingerKind = Literal["narrow", "wide"]
SLOT_COUNT = 4
MIN_GRIP_TRAVEL = 0.005  # that must remain at a part, for a missed grasp to show
MIN_OPEN_MARGIN = 0.0126  # of open fingers around a part, both sides together
_STROKE = 0.041666
_GAP_IN_SECOND_SLOT = 0.016  # between closed narrow fingers
_SLOT_PITCH = 0.0095
_MIN_GAP = 0.001  # narrow fingers in the first slot meet before the stroke ends
_PAD_OFFSETS = {"narrow": 0.01725, "wide": 0.05503}  # of a tip, from the finger's mount


class Fingers(NamedTuple):
    """Both fingers of one gripper. Slots count outwards from 1."""

    kind: FingerKind = "narrow"
    slot: int = 2

    @property
    def pad_offset(self) -> float:
        """The sideways distance of a finger's tip from its mount."""
        return _PAD_OFFSETS[self.kind]

    @property
    def gap_range(self) -> tuple[float, float]:
        """The gaps between the pads of the closed and of the open gripper."""
        shift = (self.slot - 2) * _SLOT_PITCH + self.pad_offset - _PAD_OFFSETS["narrow"]
        closed = _GAP_IN_SECOND_SLOT + 2 * shift
        return round(max(closed, _MIN_GAP), 6), round(closed + _STROKE, 6)

    @property
    def width_range(self) -> tuple[float, float]:
        """The narrowest and the widest grasp."""
        closed, opened = self.gap_range
        return round(closed + MIN_GRIP_TRAVEL, 4), round(opened - MIN_OPEN_MARGIN, 4)


ALL_FINGERS = tuple(
    Fingers(kind, slot) for kind in ("narrow", "wide") for slot in range(1, SLOT_COUNT + 1)
)
