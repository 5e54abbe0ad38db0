"""Gives a task's geometry, however its parts are described."""

import weakref

from baxter_drl.config.task import Task
from baxter_drl.task.parts.geometry import AssemblyGeometry
from baxter_drl.task.parts.imported import build_imported_geometry
from baxter_drl.task.parts.primitives import build_primitive_geometry

# By the task's identity, because hashing or comparing a task takes as long as a control step.
_geometries: dict[int, AssemblyGeometry] = {}


def get_geometry(task: Task) -> AssemblyGeometry:
    """Return the geometry of `task` at its level. It is built once for each task object."""
    if id(task) not in _geometries:
        build_geometry = build_imported_geometry if task.assembly.fit else build_primitive_geometry
        _geometries[id(task)] = build_geometry(task)
        weakref.finalize(task, _geometries.pop, id(task))
    return _geometries[id(task)]
