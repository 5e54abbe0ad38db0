"""Changes a running Gazebo world's colours and scenery, through its services."""

import itertools
from pathlib import Path
from typing import Any

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.sim.gazebo import modules as gz
from baxter_drl.sim.gazebo.scenery import create_scenery_model
from baxter_drl.sim.gazebo.sdf import convert_to_linear_colour
from baxter_drl.sim.randomization.appearance import Appearance
from baxter_drl.sim.randomization.scenery import Scenery

_SERVICE_TIMEOUT = 30_000  # ms


class AppearanceClient:
    """`node` is a gz-transport node. Texture files are named `texture_prefix` and a number."""

    def __init__(self, task: Task, node: Any, texture_prefix: str) -> None:
        self._task = task
        self._node = node
        # Gazebo caches a texture by its file's name, so each has a new one.
        self._texture_paths = (Path(f"{texture_prefix}_{n}.png") for n in itertools.count())
        self._texture_path: Path | None = None
        self._colours: dict[tuple[int, ...], list[float]] = {}

    def set_colour(self, visual_ids: tuple[int, ...], rgb: Array) -> None:
        """Give the visuals of one link the (3,) colour `rgb`."""
        if self._colours.get(visual_ids) == rgb.tolist():
            return
        self._colours[visual_ids] = rgb.tolist()
        for visual_id in visual_ids:
            visual = gz.get_message_type("visual", "Visual")(id=visual_id)
            for colour in (visual.material.ambient, visual.material.diffuse):
                colour.r, colour.g, colour.b = convert_to_linear_colour(rgb)
                colour.a = 1
            self._call_service("visual_config", visual)

    def replace_scenery(self, appearance: Appearance, table_height: float) -> None:
        """Remove the present scenery, and create that of one row of `appearance`."""
        if self._texture_path:
            entity = gz.get_message_type("entity", "Entity")
            self._call_service("remove", entity(name=self._texture_path.stem, type=entity.MODEL))
            self._texture_path.unlink()
            self._texture_path = None
        scenery: Scenery | None = appearance.scenery  # type: ignore[assignment]
        if scenery:
            self._texture_path = next(self._texture_paths)
            sdf = create_scenery_model(
                self._task, scenery, table_height, appearance.light_direction, self._texture_path
            )
            factory = gz.get_message_type("entity_factory", "EntityFactory")
            self._call_service("create", factory(sdf=sdf))

    def _call_service(self, name: str, request: Any) -> None:
        service, reply_type = f"/world/assembly/{name}", gz.get_message_type("boolean", "Boolean")
        has_reply, _ = self._node.request(
            service, request, type(request), reply_type, _SERVICE_TIMEOUT
        )
        if not has_reply:
            raise ChildProcessError(f"Gazebo did not answer {service} in {_SERVICE_TIMEOUT} ms")
