"""Builds the MuJoCo model from the robot's description and the task's geometry."""

from xml.etree import ElementTree

import mujoco
import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.pieces import HullPiece
from baxter_drl.geometry.transforms import convert_to_quaternion
from baxter_drl.robot import description
from baxter_drl.robot.constants import JOINT_NAMES, JOINT_STIFFNESS, SIDES
from baxter_drl.sim import pads, scene
from baxter_drl.sim.protocol import GRIP_FORCE, JOINT_DAMPING, PHYSICS_STEP
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.parts.geometry import Body

_CONTACT_SOLREF = (2 * PHYSICS_STEP, 1)
_CONTACT_SOLIMP = (0.99, 0.999)
# In MuJoCo, a sliding contact also pushes apart. With stiffer ones, a part that the closing fingers
# slide over the table would strike the hand from below, and trip the squish stop.
_SOFT_CONTACT_SOLREF = (4 * PHYSICS_STEP, 1)
_NET_FORCE = 3  # a contact sensor's reduction


def create_spec(task: Task, robot: ElementTree.Element) -> mujoco.MjSpec:
    """Return the bodies and joints of the `robot` URDF, the table and the parts."""
    options = {"discardvisual": "false", "strippath": "false", "fusestatic": "false"}
    ElementTree.SubElement(ElementTree.SubElement(robot, "mujoco"), "compiler", options)
    for joint in robot.findall("joint[mimic]"):
        joint.remove(next(joint.iter("mimic")))
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, encoding="unicode"))
    for body in spec.bodies[1:]:
        body.gravcomp = 1
    table = spec.worldbody.add_body(name="table", mocap=True)
    half_size = np.array([*task.table.size, scene.TABLE_THICKNESS]) / 2
    table.add_geom(name="table", type=mujoco.mjtGeom.mjGEOM_BOX, size=half_size)
    for body in get_geometry(task).bodies:
        _add_free_body(spec, body)
    return spec


def _add_free_body(spec: mujoco.MjSpec, body: Body) -> None:
    element = spec.worldbody.add_body(name=body.name, explicitinertial=True)
    element.add_freejoint(name=body.name)
    element.mass, element.ipos, inertia = body.mass_properties
    element.fullinertia = inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
    for index, piece in enumerate(body.pieces):
        geom = element.add_geom()
        if isinstance(piece, HullPiece):
            geom.type = mujoco.mjtGeom.mjGEOM_MESH
            geom.meshname = f"{body.name}_{index}"
            spec.add_mesh(name=geom.meshname, uservert=piece.vertices.ravel())
        else:
            set_geom_shape(geom, piece.shape, piece.size, piece.pose)
        if piece.friction is not None:
            geom.priority = 1
            geom.friction[0] = piece.friction


def build_physics_model(task: Task) -> mujoco.MjModel:
    """Return the model that is stepped. It has nothing that is only seen."""
    robot = scene.load_robot(task)
    for link in robot.findall("link"):
        for visual in link.findall("visual"):
            link.remove(visual)
    spec = create_spec(task, robot)
    spec.option.timestep = PHYSICS_STEP
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10
    spec.option.tolerance = 1e-6
    if task.assembly.fit:  # or a light part with dozens of contacts would rock off its fixture
        spec.option.tolerance = 1e-8
        spec.option.enableflags |= int(mujoco.mjtEnableBit.mjENBL_DIAGEXACT)
    _add_servos(spec, task.has_onboard_controller)
    for geom in spec.geoms:
        if not geom.priority:
            geom.friction[0] = scene.FRICTION
        geom.solref = _SOFT_CONTACT_SOLREF if task.has_onboard_controller else _CONTACT_SOLREF
        geom.solimp[:2] = _CONTACT_SOLIMP
        if is_ridge := geom.name.startswith(pads.NAME_PREFIX):
            geom.priority = 2
        if is_ridge or geom.type == mujoco.mjtGeom.mjGEOM_SPHERE:
            geom.condim = 4  # a finger's pad is a patch of rubber, which resists twisting too
    for side in SIDES:
        spec.add_sensor(
            type=mujoco.mjtSensor.mjSENS_CONTACT,
            reftype=mujoco.mjtObj.mjOBJ_XBODY,
            refname=f"{side}_wrist",
            intprm=[1 << mujoco.mjtConDataField.mjCONDATA_FORCE.value, _NET_FORCE, 1],
        )
    return spec.compile()


def set_geom_shape(geom: mujoco.MjsGeom, shape: str, size: Array, pose: Array) -> None:
    """Make `geom`, of a spec or a model, a box, cylinder or sphere with the extents `size`."""
    geom.type = getattr(mujoco.mjtGeom, f"mjGEOM_{shape.upper()}")
    geom.size = size[[0, 2, 1] if shape == "cylinder" else [0, 1, 2]] / 2
    geom.pos = pose[:3, 3]
    geom.quat = convert_to_quaternion(pose)


def _add_servos(spec: mujoco.MjSpec, has_springs: bool) -> None:
    """Each velocity servo's gain is matched to its armature, so that a 5 ms step resolves it.

    A spring's control is the torque at zero angle and velocity. It hides the motor's inertia.
    """

    def add_servo(name: str, armature: float, effort: float) -> mujoco.MjsActuator:
        spec.joint(name).armature = armature
        spec.joint(name).actfrclimited = mujoco.mjtLimited.mjLIMITED_FALSE
        actuator = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        actuator.set_to_velocity(kv=armature / PHYSICS_STEP)
        actuator.forcerange = (-effort, effort)
        return actuator

    springs = zip(JOINT_NAMES, [*JOINT_STIFFNESS] * 2, JOINT_DAMPING * 2, strict=True)
    for name, stiffness, damping in springs:
        effort = float(description.get_attribute(description.find_joint(name), "limit", "effort"))
        actuator = add_servo(name, effort / (500 if has_springs else 20), effort)
        if has_springs:
            actuator.gainprm[0] = 1
            actuator.biasprm[:3] = 0, -stiffness, -damping
    for driven, follower in zip(scene.FINGER_JOINTS[::2], scene.FINGER_JOINTS[1::2], strict=True):
        # One motor drives both fingers, so it needs twice the force of each.
        add_servo(driven, 8.0, 2 * GRIP_FORCE)
        spec.joint(follower).armature = 1.0
        coupling = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=follower, name2=driven)
        coupling.data[:2] = 0, -1
        coupling.solref = _CONTACT_SOLREF
        coupling.solimp[:2] = _CONTACT_SOLIMP
