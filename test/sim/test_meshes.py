import cv2
import numpy as np
import pytest
import trimesh

from baxter_drl.sim import meshes

FINGERS = "package://example-robot-data/robots/baxter_description/meshes/electric_gripper/fingers"


def render_silhouette(parts, axes):
    """In pixels of 0.1 mm."""
    image = np.zeros((3000, 3000), np.uint8)
    for triangle in np.concatenate([part.triangles for part in parts]):
        cv2.fillConvexPoly(image, (triangle[:, axes] * 10_000 + 1500).astype(np.int32), 1)
    return image.astype(bool)


@pytest.mark.parametrize("name", ["extended_narrow.DAE", "paddle_tip.DAE"])
@pytest.mark.parametrize("axes", [[0, 2], [1, 2]])
def test_the_fingers_are_drawn_with_the_outline_of_the_real_ones(name, axes):
    uri = f"{FINGERS}/{name}"
    real = render_silhouette(trimesh.load_scene(meshes.get_source_path(uri)).dump(), axes)
    files = meshes.get_stl_files(uri, meshes.OUTLINES[name])
    drawn = render_silhouette([trimesh.load_mesh(path) for path, _ in files], axes)
    assert (real & drawn).sum() / (real | drawn).sum() > 0.8
