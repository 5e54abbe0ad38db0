"""The contact force on each hand, from the force that its wrist joint transmits."""

from xml.etree.ElementTree import Element

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.robot.constants import SIDES
from baxter_drl.sim.protocol import PHYSICS_STEP, STEPS_PER_COMMAND


class ContactForceEstimator:
    """Solves Newton's law for the hand: contact = mass (acceleration - gravity) - joint force."""

    def __init__(self, world: Element) -> None:
        """`world` is the SDF, in which each wrist link holds all of its hand but the fingers."""
        [robot] = world.findall("model[@name='baxter']")
        self._gravity = np.array(world.findtext("gravity", "0 0 -9.8").split(), float)
        masses, centres = [], []
        for side in SIDES:
            wrist = f"{side}_wrist"
            fingers = [
                joint.findtext("child") for joint in robot.findall(f"joint[parent='{wrist}']")
            ]
            paths = [f"link[@name='{name}']/inertial" for name in (wrist, *fingers)]
            masses.append(sum(float(robot.findtext(f"{path}/mass", "")) for path in paths))
            centres.append([*robot.findtext(f"{paths[0]}/pose", "").split()[:3], 1])
        self._masses = np.array(masses)[:, None]
        self._centres = np.array(centres, float)

    def estimate_forces(self, wrist_poses: Array, joint_forces: Array) -> Array:
        """Return the (K, 2, 3) contact forces at the end of K commands, in N along the base's axes.

        `wrist_poses` are (2 K + 1, 2, 4, 4): at the start, and after each physics step.
        `joint_forces` are (K, 2, 3), on each wrist link and along its axes.
        """
        centres = np.einsum("kaij,aj->kai", wrist_poses[..., :3, :], self._centres)
        accelerations = np.diff(centres, 2, axis=0)[::STEPS_PER_COMMAND] / PHYSICS_STEP**2
        rotations = wrist_poses[1::STEPS_PER_COMMAND, :, :3, :3]
        transmitted = np.einsum("kaij,kaj->kai", rotations, joint_forces)
        return self._masses * (accelerations - self._gravity) - transmitted
