import cv2
import numpy as np
import pytest

from baxter_drl.errors import UserError
from baxter_drl.geometry.transforms import convert_from_pose_vector
from baxter_drl.robot.images import CameraFrame
from baxter_drl.sim.stand_in.baxter_camera import DISTORTION, BaxterCamera
from baxter_drl.task.camera import VirtualView, compute_intrinsics

RGB = slice(3)


def find_centroid(image):
    moments = cv2.moments(image[..., 0].astype(float))
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"]


@pytest.mark.parametrize("size", [(640, 400), (960, 600), (1280, 800)])
@pytest.mark.parametrize("rotation", [(0, 0, 0), (0.01, -0.01, 0.02)])
@pytest.mark.parametrize("ray", [(0, 0, 1), (0.35, -0.25, 1)])
def test_a_ray_lands_on_the_same_virtual_pixel_from_any_real_camera(task, size, rotation, ray):
    matrix = BaxterCamera(size).matrix
    in_real = convert_from_pose_vector(np.array([0, 0, 0, *rotation]))[:3, :3].T @ ray
    [[[x, y]]], _ = cv2.projectPoints(in_real[None], np.zeros(3), np.zeros(3), matrix, DISTORTION)
    image = cv2.circle(
        np.zeros((*size[::-1], 3), np.uint8), (round(x), round(y)), 12, [255] * 3, -1
    )
    virtual = VirtualView(task.camera, rotation).project_frame(
        CameraFrame(image, matrix, DISTORTION, RGB)
    )
    assert np.allclose(
        find_centroid(virtual), (compute_intrinsics(task.camera) @ ray)[:2], atol=0.2
    )


def test_the_virtual_cameras_own_image_passes_unchanged(task):
    image = np.random.default_rng(0).integers(256, size=(96, 96, 3), dtype=np.uint8)
    view = VirtualView(task.camera)
    assert (
        view.project_frame(CameraFrame(image, compute_intrinsics(task.camera), np.zeros(5), RGB))
        == image
    ).all()


@pytest.mark.parametrize(("size", "is_recorded"), [((480, 300), False), ((320, 200), True)])
def test_a_crop_that_is_too_narrow_is_refused(task, size, is_recorded):
    pixels = np.zeros((*size[::-1], 3), np.uint8)
    frame = CameraFrame(pixels, BaxterCamera(size).matrix, DISTORTION, RGB)
    with pytest.raises(UserError, match="open the camera at 640 x 400"):
        VirtualView(task.camera, is_recorded=is_recorded).project_frame(frame)
