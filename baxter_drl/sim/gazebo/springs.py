"""Series-elastic arm joints in Gazebo: each is a spring and a damper to its motor's reference."""

from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.robot.constants import JOINT_NAMES, JOINT_STIFFNESS, SIDES
from baxter_drl.sim.gazebo.sdf import add_element
from baxter_drl.sim.protocol import JOINT_DAMPING, PHYSICS_STEP

_WRIST_INERTIA = 0.02  # kg m²; without it, a physics step cannot resolve the last joint's spring
_DAMPING = np.tile(JOINT_DAMPING, len(SIDES))


def add_joint_dampers(world: Element) -> None:
    """Prepare the SDF `world` for `JointSprings`.

    DART integrates a joint's own damping implicitly. Baxter compensates gravity, and Harmonic
    cannot switch it off for one model, so the world has none and the parts get their weight.
    """
    [robot] = world.findall("model[@name='baxter']")
    for name, damping in zip(JOINT_NAMES, _DAMPING, strict=True):
        [axis] = robot.findall(f"joint[@name='{name}']/axis")
        add_element(axis, "dynamics/damping", damping)
        # The applied torque includes the damper's share, which the joint's damping takes back.
        add_element(axis, "limit/effort", float(axis.findtext("limit/effort", "")) + damping)
    for side in SIDES:
        [inertia] = robot.findall(f"link[@name='{side}_wrist']/inertial/inertia")
        for name in ("ixx", "iyy", "izz"):
            add_element(inertia, name, float(inertia.findtext(name, "")) + _WRIST_INERTIA)
    add_element(world, "gravity", "0 0 0")


class JointSprings:
    """One episode's springs, on Gazebo's 14 arm `joints`, which start at (2, 7) `angles`."""

    def __init__(self, joints: list[Any], angles: Array, stiffness_scale: float) -> None:
        self._joints = joints
        self._references = angles.flatten()
        self._stiffness = np.tile(JOINT_STIFFNESS, len(SIDES)) * stiffness_scale

    def apply_torques(self, ecm: Any, velocities: list[float]) -> None:
        """Move the references at 14 `velocities` in rad/s, for one physics step."""
        angles = np.array([joint.position(ecm)[0] for joint in self._joints])
        torques = self._stiffness * (self._references - angles) + _DAMPING * velocities
        self._references += np.multiply(velocities, PHYSICS_STEP)
        for joint, torque in zip(self._joints, torques.tolist(), strict=True):
            joint.set_force(ecm, [torque])
