"""The switches that choose what an episode's seed randomises."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Conditions:
    """`randomize` is training's randomisation. `config.task.CONDITIONS` explains the others."""

    rough: bool = False
    randomize: bool = False
    nudge: bool = False
    unfamiliar: bool = False
    blind: bool = False
    colours: bool = False
    coarse_physics: bool = False  # MuJoCo takes one step for each command, at twice the speed
