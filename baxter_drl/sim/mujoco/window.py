"""MuJoCo's own window. Closing it leaves the simulation running."""

import copy
import time

import mujoco

_FRAME_PERIOD = 0.04  # s
_CLOSE_TIMEOUT = 3.0  # s


class MujocoWindow:
    """Shows a copy of `model` and `data`, so that the mouse cannot change an episode."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        from mujoco import viewer

        self._source_model = model
        self._source_data = data
        self._model = copy.copy(model)
        self._data = mujoco.MjData(model)
        self._viewer = viewer.launch_passive(
            self._model, self._data, show_left_ui=False, show_right_ui=False
        )
        camera = self._viewer.cam
        camera.lookat[:] = 0.55, 0, 0.05
        camera.distance = 1.8
        camera.azimuth = 195
        camera.elevation = -20
        self._frame_time = 0.0

    def update_frame(self) -> None:
        """Show the present state, at most 25 times a second."""
        if not self._viewer.is_running() or time.monotonic() - self._frame_time < _FRAME_PERIOD:
            return
        self._frame_time = time.monotonic()
        for name in ("geom_rgba", "light_dir", "light_ambient"):
            getattr(self._model, name)[:] = getattr(self._source_model, name)
        self._data.qpos = self._source_data.qpos
        self._data.mocap_pos = self._source_data.mocap_pos
        mujoco.mj_forward(self._model, self._data)
        self._viewer.sync()

    def close(self) -> None:
        """Close the window."""
        self._viewer.close()
        # It draws in a thread of its own, which must have ended before the process does.
        deadline = time.monotonic() + _CLOSE_TIMEOUT
        while self._viewer.m is not None and time.monotonic() < deadline:
            time.sleep(0.05)
