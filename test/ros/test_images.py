import numpy as np
import pytest
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header

from baxter_drl.errors import UserError
from baxter_drl.robot.images import decode_frame, decode_image
from baxter_drl.ros.baxter.robot_publishers import create_camera_info
from baxter_drl.ros.common.messages import convert_to_image_message

RGB = np.random.default_rng(0).integers(256, size=(4, 6, 3), dtype=np.uint8)
MATRIX = np.array([[5.0, 0, 2], [0, 5, 1], [0, 0, 1]])


def decode_to_rgb(image):
    pixels, rgb_channels = decode_image(image, "topic")
    return pixels[..., rgb_channels]


@pytest.mark.parametrize(
    ("encoding", "channels"),
    [("rgb8", [0, 1, 2]), ("bgr8", [2, 1, 0]), ("rgba8", [0, 1, 2, 0]), ("bgra8", [2, 1, 0, 0])],
)
def test_each_colour_order_gives_rgb_also_with_padded_rows(encoding, channels):
    image = convert_to_image_message(RGB[..., channels], Header(), encoding)
    image.width = 5
    assert (decode_to_rgb(image) == RGB[:, :5]).all()


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_each_bayer_pattern_gives_its_colour(pattern):
    colour = {"r": 200, "g": 100, "b": 20}
    mosaic = np.tile(np.array([colour[name] for name in pattern], np.uint8).reshape(2, 2), (4, 4))
    image = convert_to_image_message(mosaic[..., None], Header(), f"bayer_{pattern}8")
    assert (decode_to_rgb(image) == (200, 100, 20)).all()


@pytest.mark.parametrize("x_sign", [1, -1])
@pytest.mark.parametrize("y_sign", [1, -1])
def test_a_mirrored_or_flipped_camera_is_read_upright(x_sign, y_sign):
    info = create_camera_info(MATRIX, np.zeros(5), (6, 4), offset=(10, 20))
    info.p[0] *= x_sign
    info.p[5] *= y_sign
    frame = decode_frame(convert_to_image_message(RGB[::y_sign, ::x_sign], Header()), info, "topic")
    assert (frame.pixels == RGB).all()
    assert (frame.matrix == MATRIX).all()


def test_an_unusable_image_is_named():
    image = convert_to_image_message(RGB, Header())
    with pytest.raises(UserError, match="is for 8 x 4 pixels"):
        decode_frame(image, create_camera_info(MATRIX, np.zeros(5), (8, 4)), "topic")
    image.height = 5
    with pytest.raises(UserError, match="72 bytes for 6 x 5"):
        decode_image(image, "topic")
    with pytest.raises(UserError, match="encoding '32FC1'"):
        decode_image(convert_to_image_message(RGB, Header(), "32FC1"), "topic")
    with pytest.raises(UserError, match="'jpeg' that is damaged"):
        decode_image(CompressedImage(format="jpeg", data=b"no image"), "topic")
