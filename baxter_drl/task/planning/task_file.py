"""Writes a plan as a configuration file, with comments for whoever edits it."""

import io

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from baxter_drl.config.migrations import VERSION
from baxter_drl.task.parts.geometry import PART_NAMES
from baxter_drl.task.planning.plan import Plan

_HEADER = """\
# Written by baxter-drl import-parts. Lengths are in metres. docs/parts.md explains each key.
# A part's frame is on the table, with z up and x towards the other part.
"""
# A step costs about three times as much as with the default parts, and an insertion takes longer.
_TRAINING = {
    "steps": 163_840,
    "episode_steps": 200,
    "imitation": {"pretrained": True},
    "ppo": {"share": 0.15, "pose_error": 0.7},
}
_WIDE_TURN_STEPS = 300  # as each hand may turn there and back
_COMMENTS = {
    "density": "kg/m3",
    "roll_degrees": "of the shape about x, at the start",
    "mate": "where the parts first engage",
    "supports": "x of the fixture's posts; none for a part that stands by itself",
    "fingers": "mount these on the gripper",
    "contacts": "x of the surface that the pads press",
    "start": "on the table",
    "fit": "measured on the meshes",
    "symmetry": "equivalent poses in one turn; 0 for any angle",
    "start_shift": "of the hands, to be above the start areas",
    "pretrained": "the perception starts from the shipped policy's",
    "waiting": "between the parts, until both are held",
}


def get_shape_name(part_name: str) -> str:
    """Return the name of a part's shape file."""
    return f"{part_name}.safetensors"


def format_task_file(plan: Plan) -> str:
    """Return the text of task.yaml."""
    parts = {
        name: {"shape": get_shape_name(name), "colour": list(part.colour)} | plan.values[name]
        for name, part in zip(PART_NAMES, plan.task.parts, strict=True)
    }
    yaml, text = YAML(), io.StringIO()
    yaml.default_flow_style = None
    others = {key: value for key, value in plan.values.items() if key not in parts}
    training = _TRAINING | ({"episode_steps": _WIDE_TURN_STEPS} if plan.task.has_wide_turns else {})
    values = {"version": VERSION, "task": parts | others, "training": training}
    yaml.dump(_add_comments(values), text)
    return _HEADER + text.getvalue()


def _add_comments(values: object) -> object:
    if not isinstance(values, dict):
        return values
    mapping = CommentedMap({key: _add_comments(value) for key, value in values.items()})
    mapping.fa.set_block_style()
    for key in mapping:
        if key in _COMMENTS:
            mapping.yaml_add_eol_comment(_COMMENTS[key], key, column=0)
    return mapping
