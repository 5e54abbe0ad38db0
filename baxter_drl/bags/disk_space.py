"""The disk space that a recording needs. Sizes are in bytes."""

import shutil
from pathlib import Path

from baxter_drl.config.task import Task
from baxter_drl.robot import conventions
from baxter_drl.robot.constants import SIDES, TICK

RESERVE = 100_000_000  # that a recording leaves free, for the results and for other programs
_TICK_OVERHEAD = 5000  # of a tick's messages other than its images


def compute_baxter_image_size(task: Task) -> int:
    """Return the size of a BGRA image, in the mode that the cameras are opened in."""
    width, height = conventions.select_camera_mode(task.camera.view_degrees)
    return width * height * 4


def estimate_episode_size(task: Task, full_image_size: int) -> int:
    """Return an upper bound for the bag of an episode of `task.max_steps`.

    `full_image_size` is that of one camera's own image, or 0 if those are not recorded.
    """
    image_size = 3 * task.camera.pixels**2 + full_image_size * conventions.CAMERA_FPS * TICK
    return round(task.max_steps * (len(SIDES) * image_size + _TICK_OVERHEAD))


def find_space_problem(directory: Path, size: int) -> str:
    """Return why `size` and the reserve do not fit in `directory`, or an empty string."""
    existing = next(path for path in (directory, *directory.absolute().parents) if path.exists())
    free_size = shutil.disk_usage(existing).free
    if free_size >= size + RESERVE:
        return ""
    return (
        f"{directory} has {free_size / 1e6:,.0f} MB free, and a whole episode needs"
        f" {(size + RESERVE) / 1e6:,.0f} MB: free disk space, record less, or lower task.max_steps"
    )
