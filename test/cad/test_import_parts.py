import base64
import contextlib
import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh
from manifold3d import Manifold

from baxter_drl.config.fingers import ALL_FINGERS
from baxter_drl.config.loading import load_config
from baxter_drl.envs.rollout import ExpertAgent
from baxter_drl.errors import UserError
from baxter_drl.evaluation.episodes import create_evaluation_env, play_episodes
from baxter_drl.geometry.pieces import HullPiece, compute_mass_properties
from baxter_drl.geometry.transforms import X_AXIS, create_pose, create_rotation, invert_transform
from baxter_drl.policy.compatibility import find_workcell_differences, format_value
from baxter_drl.policy.export import save_policy
from baxter_drl.policy.models.factory import create_actor
from baxter_drl.policy.runtime import Policy
from baxter_drl.robot import description
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.task.cad.fit import find_fit
from baxter_drl.task.cad.solids import transform_solid, unite_pieces
from baxter_drl.task.expert import Expert
from baxter_drl.task.feasibility import check_feasibility
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.parts.geometry import FACING
from baxter_drl.task.parts.shape import decode_shape
from baxter_drl.task.planning.plan import plan_task
from baxter_drl.task.situation import Situation, State
from baxter_drl.task.terminations import Ending
from support import get_error_line, run_cli

EXAMPLES = Path(__file__).parents[2] / "examples/cad"
PLUG = "--peg", EXAMPLES / "plug.stl", "--socket", EXAMPLES / "outlet.stl"


@pytest.fixture(scope="module")
def plan_directory(tmp_path_factory):
    path = tmp_path_factory.mktemp("import") / "my parts"
    process = run_cli("import-parts", *PLUG, "--out", path)
    assert process.returncode == 0, process.stderr
    assert "as millimetres" in process.stderr
    return path


@pytest.fixture(scope="module")
def plug_task(plan_directory):
    return load_config(plan_directory / "task.yaml").task


def play_expert(task, sim, seeds, **conditions):
    batch_size = len(seeds) if sim == "mujoco" else 1
    env = create_evaluation_env(task, sim, Conditions(**conditions), batch_size, False)
    with contextlib.closing(env):
        return [outcome.ending for outcome in play_episodes(env, ExpertAgent(Expert(task)), seeds)]


def test_the_plan_has_the_fit_a_picture_and_closed_fixtures(plan_directory, plug_task):
    fit = plug_task.assembly.fit
    assert fit.symmetry == 2
    assert fit.clearance == pytest.approx(0.0008, abs=2e-5)
    assert (plan_directory / "plan.png").read_bytes().startswith(b"\x89PNG")
    fixtures = [trimesh.load_mesh(path) for path in plan_directory.glob("*_fixture.stl")]
    assert len(fixtures) == sum(bool(part.supports) for part in plug_task.parts)
    assert all(mesh.is_volume and mesh.body_count == 1 for mesh in fixtures)


def test_the_pieces_keep_the_clearance(plug_task):
    socket, peg = (unite_pieces(decode_shape(part.shape, "").pieces) for part in plug_task.parts)
    for depth in (0.005, 0.01, 0.015):
        gap = socket.min_gap(transform_solid(peg, create_pose((-depth, 0, 0)) @ FACING), 0.01)
        assert gap == pytest.approx(0.0008, abs=1e-4)


@pytest.mark.parametrize("nudge", [False, True])
def test_the_expert_assembles_the_plug(plug_task, nudge):
    assert play_expert(plug_task, "mujoco", range(3), nudge=nudge) == [Ending.ASSEMBLED] * 3


def test_the_expert_assembles_the_plug_in_gazebo(plug_task):
    assert play_expert(plug_task, "gazebo", [0]) == [Ending.ASSEMBLED]


def test_a_plug_that_is_upside_down_is_aligned(plug_task):
    geometry = get_geometry(plug_task)
    peg = create_pose((-geometry.depth, 0, 0)) @ create_rotation(X_AXIS, np.pi) @ FACING
    parts = np.array([np.eye(4), peg]) @ invert_transform(geometry.mating_frames)
    state = State(np.zeros((1, 2, 7)), geometry.grasp_widths[None], parts[None], np.zeros(1))
    situation = Situation(plug_task, state)[0]
    assert situation.in_bore
    assert situation.skew == pytest.approx(0, abs=1e-6)


def test_a_policy_and_a_stored_configuration_need_no_shape_file(plan_directory, tmp_path):
    shutil.copytree(plan_directory, tmp_path / "copy")
    config = load_config(tmp_path / "copy/task.yaml")
    actor = create_actor(config.task, config.training.network)
    save_policy(actor, tmp_path / "policy.onnx", {"settings": config.training.model_dump()})
    (tmp_path / "config.yaml").write_text(config.format_yaml())
    shutil.rmtree(tmp_path / "copy")
    assert Policy(tmp_path / "policy.onnx").task == config.task
    assert load_config(tmp_path / "config.yaml") == config


def test_a_difference_of_shapes_is_reported_briefly(task, plug_task):
    differences = {key: new for key, _, new in find_workcell_differences(task, plug_task, 0, 0)}
    assert len(format_value(differences["peg.shape"])) < 40


def test_a_missing_or_damaged_shape_is_refused(plug_task):
    with pytest.raises(UserError, match=r"task\.peg\.shape: gone\.safetensors is missing"):
        load_config({"task": {"peg": {"shape": "gone.safetensors"}}}, base=plug_task)
    Path("cut").write_bytes(base64.b64decode(plug_task.peg.shape.partition(",")[2])[:-9])
    with pytest.raises(UserError, match=r"task\.peg\.shape is damaged"):
        check_feasibility(load_config({"task": {"peg": {"shape": "cut"}}}, base=plug_task).task)


def test_an_earlier_import_is_not_overwritten(plan_directory):
    assert "not an empty directory" in get_error_line(
        "import-parts", *PLUG, "--out", plan_directory
    )


@pytest.mark.parametrize(
    ("size", "length", "density", "cause"),
    [
        (0.03, 0.022, 600, "the peg, which is 22 mm long.*no surface left"),
        (0.2, 0.12, 10, "the socket.*wider than the widest grasp, of 158 mm"),
        (0.08, 0.12, 7800, r"the socket.*weighs \d{4} g"),
    ],
)
def test_a_pair_without_grasps_is_refused_with_the_cause(task, size, length, density, cause):
    socket = Manifold.cube((size, size, 0.08), True).translate((0, 0, -0.04))
    socket -= Manifold.cube((0.012, 0.012, 0.04), True)
    peg = Manifold.cube((0.01, 0.01, length)).translate((-0.005, -0.005, -0.02))
    with pytest.raises(UserError, match=cause):
        plan_task(find_fit(socket, peg), task, density)


@pytest.mark.parametrize("fingers", ALL_FINGERS)
def test_the_description_has_each_finger_mounting_s_gaps(fingers):
    robot = description.ElementTree.fromstring(description.load_urdf(fingers=(fingers, fingers)))
    joint = robot.find("joint[@name='l_gripper_l_finger_joint']")
    sphere = robot.find("link[@name='l_gripper_l_finger']/collision/geometry/sphere/../..")
    closed = description.parse_origin(joint)[1, 3] + description.parse_origin(sphere)[1, 3] - 0.003
    opened = closed + float(joint.find("limit").get("upper"))
    assert (2 * closed, 2 * opened) == pytest.approx(fingers.gap_range)


@pytest.mark.parametrize("seed", range(5))
def test_a_hull_has_the_mass_properties_of_its_surface(seed):
    points = np.random.default_rng(seed).normal(1, (1, 2, 3), (12, 3))
    mesh = trimesh.convex.convex_hull(points)
    mass, centre, inertia = compute_mass_properties([HullPiece(points)], 1.0)
    assert mass == pytest.approx(mesh.volume)
    assert centre == pytest.approx(mesh.center_mass)
    assert inertia == pytest.approx(mesh.moment_inertia)
