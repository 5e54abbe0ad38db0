import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from baxter_drl.calibration.printable import build_printable_mesh
from baxter_drl.config.loading import load_config
from baxter_drl.envs.single import AssemblyEnv
from baxter_drl.errors import UserError
from baxter_drl.task.parts.factory import get_geometry
from support import EXAMPLES, drive_until, get_situation, update_task

ROUND = EXAMPLES / "round_peg.yaml"


def is_solid(socket, *millimetres_from_mouth):
    point = socket.mating_frame @ (*np.divide(millimetres_from_mouth, 1000), 1)
    return any(
        (abs(np.linalg.solve(piece.pose, point)[:3]) < piece.size / 2).all()
        for piece in socket.pieces
    )


@pytest.mark.parametrize(("level", "clearance"), [("loose", 8), ("standard", 4), ("tight", 1)])
def test_the_bore_leaves_the_levels_clearance_around_a_20_mm_peg(task, level, clearance):
    socket, peg = get_geometry(update_task(task, level=level)).parts
    assert np.allclose(peg.pieces[-1].size[1:], 0.02)
    for side in ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1)):
        assert not is_solid(socket, -20, *np.multiply(side, 10 + clearance - 0.01))
        assert is_solid(socket, -20, *np.multiply(side, 10 + clearance + 0.01))


def test_the_tight_bore_opens_by_one_millimetre_over_its_last_millimetre(task):
    socket, _ = get_geometry(update_task(task, level="tight")).parts
    for depth, half_width in ((0.1, 11.9), (0.5, 11.5), (0.9, 11.1), (1.5, 11)):
        for side in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            assert not is_solid(socket, -depth, *np.multiply(side, half_width - 0.02))
            assert is_solid(socket, -depth, *np.multiply(side, half_width + 0.02))


@given(st.floats(0, 2 * np.pi), st.floats(1.1, 39.9))
def test_a_round_bore_is_round_within_two_percent(angle, depth):
    socket, _ = get_geometry(load_config(ROUND, level="tight").task).parts
    direction = np.array([np.cos(angle), np.sin(angle)])
    assert not is_solid(socket, -depth, *13.99 * direction)
    assert is_solid(socket, -depth, *14 * 1.021 * direction)


def test_the_inertia_of_a_round_peg_is_that_of_its_surface():
    _, peg = get_geometry(load_config(ROUND).task).parts
    mesh = trimesh.Trimesh(
        build_printable_mesh(peg).vertices / 1000, build_printable_mesh(peg).faces
    )
    mesh.density = load_config(ROUND).task.peg.density
    mass, centre, inertia = peg.mass_properties
    assert mass == pytest.approx(mesh.mass, rel=0.002)
    assert centre == pytest.approx(mesh.center_mass, abs=1e-4)
    assert inertia == pytest.approx(mesh.moment_inertia, rel=0.005, abs=1e-8)


@pytest.mark.parametrize("sim", ["mujoco", "gazebo"])
def test_the_expert_assembles_the_round_example(sim):
    with AssemblyEnv(sim=sim, config=ROUND, observation_mode="state") as env:
        env.reset(seed=0)
        drive_until(env, lambda now: now.assembled)
        assert get_situation(env).off_axis < env.task.difficulty.clearance + 0.001


@pytest.mark.parametrize(
    ("keys", "remedy"),
    [
        ("socket: {bore: {shape: round}}", "needs a round socket.bore.width of 0.02828"),
        ("socket: {bore: {width: 0.018}}", "needs a square socket.bore.width of 0.02 "),
        ("socket: {bore: {width: 0.04}}", "raise socket.mate to z = 0.027"),
        ("socket: {bore: {depth: 0.06}}", "a shape blocks the bore"),
        ("peg: {mate: [0.09, 0, 0.022]}", "put peg.mate on the peg's tip"),
        ("peg: {cylinders: [{centre: [0, 0, 0], axis: Z, diameter: 0.01, length: 0.01}]}", "table"),
    ],
)
def test_parts_that_cannot_be_joined_are_refused(tmp_path, keys, remedy):
    (file := tmp_path / "parts.yaml").write_text(f"task: {{{keys}}}")
    with pytest.raises(UserError, match=remedy):
        load_config(file)
