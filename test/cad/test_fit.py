import numpy as np
import pytest
import trimesh
from manifold3d import Manifold
from scipy.spatial.transform import Rotation

from baxter_drl.errors import UserError
from baxter_drl.task.cad.fit import find_fit
from baxter_drl.task.cad.mesh_files import load_pair
from baxter_drl.task.cad.solids import convert_to_mesh


def create_prism(radius, bottom, top, side_count=48):
    return Manifold.cylinder(top - bottom, radius, radius, side_count).translate((0, 0, bottom))


# In millimetres. The pin is 20 deep in the bore, with 0.6 on each side.
SOCKET = Manifold.cube((30, 40, 50)).translate((-15, -20, -50)) - create_prism(8.6, -20, 1)
PIN = create_prism(8, -20, 80)


def write_pair(directory, socket=SOCKET, peg=PIN, suffix="stl", edit=lambda mesh: None, **options):
    paths = [directory / f"my {name}.{suffix}" for name in ("socket", "peg")]
    for path, solid in zip(paths, (socket, peg), strict=True):
        mesh = convert_to_mesh(solid).copy()
        edit(mesh)
        mesh.export(path, **options)
    return paths


def measure_fit(paths, scale=1.0):
    pair = load_pair(*paths, scale)
    return find_fit(pair.socket, pair.peg)


def assert_pin_fit(fit):
    assert fit.depth == pytest.approx(0.02, abs=2e-4)
    assert fit.clearance == pytest.approx(0.0006, abs=5e-5)
    assert fit.symmetry == 0


@pytest.mark.parametrize("suffix", ["STL", "obj", "ply", "3mf", "glb"])
def test_each_format_gives_the_same_solids(tmp_path, suffix):
    pair = load_pair(*write_pair(tmp_path, suffix=suffix))
    assert pair.unit == "millimetres"
    assert pair.socket.volume() == pytest.approx(SOCKET.volume() / 1e9, rel=1e-4)
    assert pair.peg.volume() == pytest.approx(PIN.volume() / 1e9, rel=1e-4)


def test_a_gltf_file_finds_its_buffers_beside_it(tmp_path):
    for name, solid in (("socket", SOCKET), ("peg", PIN)):
        (tmp_path / name).mkdir()
        files = trimesh.exchange.gltf.export_gltf(convert_to_mesh(solid.scale([0.001] * 3)).scene())
        for file_name, content in files.items():
            (tmp_path / name / file_name).write_bytes(content)
    pair = load_pair(tmp_path / "socket/model.gltf", tmp_path / "peg/model.gltf")
    assert pair.unit == "metres"
    assert pair.peg.volume() == pytest.approx(PIN.volume() / 1e9, rel=1e-4)


@pytest.mark.parametrize(("suffix", "file_type"), [("stl", "stl_ascii"), ("obj", "obj")])
def test_text_with_a_bom_and_crlf_is_read(tmp_path, suffix, file_type):
    paths = write_pair(tmp_path, suffix=suffix, file_type=file_type)
    for path in paths:
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_pair(*paths).peg.volume() == pytest.approx(PIN.volume() / 1e9, rel=1e-4)


@pytest.mark.parametrize("seed", range(2))
def test_the_fit_is_the_same_in_any_pose(tmp_path, seed):
    pose = np.eye(4)
    pose[:3] = np.column_stack([Rotation.random(None, seed).as_matrix(), (3000, -800, 1500)])
    fit = measure_fit(write_pair(tmp_path, edit=lambda mesh: mesh.apply_transform(pose)))
    assert_pin_fit(fit)
    assert fit.direction == pytest.approx(pose[:3, 2], abs=2e-3)


def remove_faces(mesh):
    mesh.update_faces(np.arange(len(mesh.faces)) % 17 > 0)


def reverse_faces(mesh):
    mesh.faces = np.where(np.arange(len(mesh.faces))[:, None] % 5, mesh.faces[:, ::-1], mesh.faces)


def open_cracks(mesh):
    mesh.unmerge_vertices()
    mesh.vertices += np.random.default_rng(0).uniform(-0.001, 0.001, mesh.vertices.shape)


@pytest.mark.parametrize("damage", [remove_faces, reverse_faces, open_cracks])
def test_a_mesh_that_is_not_watertight_is_closed(tmp_path, damage):
    assert_pin_fit(measure_fit(write_pair(tmp_path, edit=damage)))


def test_an_eccentric_peg_is_centred(tmp_path):
    assert_pin_fit(measure_fit(write_pair(tmp_path, peg=PIN.translate((0.3, 0.1, 0)))))


@pytest.mark.parametrize("side_count", [3, 4, 6])
def test_a_prism_fits_at_as_many_angles_as_it_has_sides(tmp_path, side_count):
    socket = create_prism(20, -50, 0) - create_prism(13, -20, 1, side_count)
    fit = measure_fit(write_pair(tmp_path, socket, create_prism(12, -20, 80, side_count)))
    assert fit.symmetry == side_count
    assert fit.clearance == pytest.approx(0.001 * np.cos(np.pi / side_count), abs=3e-5)


def test_a_size_that_suits_no_unit_asks_for_the_scale(tmp_path):
    paths = write_pair(tmp_path, edit=lambda mesh: mesh.apply_scale(1 / 25.4))
    with pytest.raises(UserError, match=r"3\.937 units long.*--scale"):
        load_pair(*paths)
    assert_pin_fit(measure_fit(paths, 25.4))


@pytest.mark.parametrize(
    ("socket", "peg", "cause"),
    [
        (SOCKET, PIN.translate((0, 0, 50)), r"nearest points are 30\.0 mm apart"),
        (SOCKET, create_prism(8.5, -20, 80), r"clearance is 0\.10 mm"),
        (SOCKET, create_prism(8.7, -20, 80), r"overlap by 1\d\d mm³"),
        (SOCKET, PIN.translate((0, 0, 17)), r"enters the socket by 3\.0 mm"),
        (SOCKET - create_prism(12, -20, -8), PIN + create_prism(11, -19, -15), "straight line"),
    ],
)
def test_a_pair_that_cannot_be_joined_is_refused_with_its_numbers(tmp_path, socket, peg, cause):
    with pytest.raises(UserError, match=cause):
        measure_fit(write_pair(tmp_path, socket, peg))


@pytest.mark.parametrize("suffix", ["stl", "obj", "ply", "3mf", "glb", "gltf", "step"])
@pytest.mark.parametrize("content", [b"", b"no mesh\n", bytes(range(256))])
def test_a_file_that_holds_no_mesh_is_refused_by_name(tmp_path, suffix, content):
    (path := tmp_path / f"broken.{suffix}").write_bytes(content)
    with pytest.raises(UserError, match=f"broken.{suffix}"):
        load_pair(path, path)
