import re

import pytest
import trimesh

from baxter_drl.calibration.printable import build_printable_mesh
from baxter_drl.config.loading import load_config
from baxter_drl.config.task import LEVELS
from baxter_drl.task.parts.factory import get_geometry
from support import EXAMPLES, get_error_line, run_cli


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("file", [None, EXAMPLES / "round_peg.yaml"])
def test_each_part_is_one_closed_body_of_the_simulated_size(file, level):
    for part in get_geometry(load_config(file, level=level).task).parts:
        mesh = build_printable_mesh(part)
        assert mesh.is_volume
        assert mesh.body_count == 1
        assert mesh.bounds[1] == pytest.approx(1000 * part.vertices.max(0), abs=0.01)


def test_the_socket_is_hollow_and_overlaps_count_once(task):
    handle, neck, tube, bore = 60 * 25 * 44, 27 * 20 * 20, 43 * 34**2, 40 * 28**2
    assert build_printable_mesh(get_geometry(task).parts[0]).volume == pytest.approx(
        handle + neck + tube - bore, rel=1e-3
    )


def test_the_command_writes_both_parts_and_the_sheet_and_overwrites_nothing(tmp_path):
    assert run_cli("parts", "--level", "Tight").returncode == 0
    directory = tmp_path / "parts/tight"
    assert trimesh.load_mesh(directory / "socket.stl").extents == pytest.approx(
        [130, 28, 44], abs=0.01
    )
    assert (directory / "sheet.pdf").read_bytes().startswith(b"%PDF")
    for paper, size in (("a4", rb"841\.\d+ 595\."), ("letter", rb"792(\.\d*)? 612")):
        assert re.search(size, (directory / f"sheet_{paper}.pdf").read_bytes())
    assert "socket.stl exists" in get_error_line("parts", "--out", directory)
