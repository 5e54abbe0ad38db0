"""The keys of config/training.yaml, which explains each."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from baxter_drl.config.section import Fraction, Lower, NonNegative, Positive, Section

SIMULATORS = ("mujoco", "gazebo")
FIRST_VALIDATION_SEED = 900_000  # training stays below, and validation below the evaluation seeds
FIRST_EVALUATION_SEED = 1_000_000

Width = Annotated[int, Field(ge=4, le=4096)]
Widths = Annotated[tuple[Width, ...], Field(min_length=1, max_length=8)]
Channels = Annotated[tuple[Width, ...], Field(min_length=2, max_length=4)]
Batch = Annotated[int, Field(ge=2, le=65536)]
Count = Annotated[int, Field(ge=1, le=1_000_000)]


class Network(Section):
    """The networks' layer sizes."""

    design: Annotated[Literal["compact", "article"], Lower]
    channels: Channels
    image_features: Width
    proprioception: Widths
    trunk: Widths
    tokens_per_arm: Annotated[int, Field(ge=1, le=16)]
    token_size: Annotated[int, Field(ge=8, le=1024, multiple_of=4)]
    head: Widths
    critic: Widths
    # Policy files of format 1 lack these.
    state_policy: Widths = (256, 128, 128)
    ends_in_state_policy: bool = False
    normalizes_exposure: bool = False
    shares_patches: bool = False

    @property
    def is_compact(self) -> bool:
        return self.design == "compact"

    @property
    def has_state_policy(self) -> bool:
        """Whether the state policy is part of the actor, and not only its teacher."""
        return self.is_compact and self.ends_in_state_policy


class Imitation(Section):
    """DAgger's settings."""

    learning_rate: Annotated[float, Field(gt=0, le=0.1)]
    reuse: Annotated[float, Field(gt=0, le=100)]
    memory_rounds: Annotated[int, Field(ge=1, le=1000)]
    expert_until: Fraction
    noise: Fraction
    mistakes: Fraction
    fumbles: Fraction
    new_look: Annotated[int, Field(ge=0, le=6000)]
    recorded: Fraction
    pose_weight: NonNegative
    trains_images: bool
    pretrained: bool


class Ppo(Section):
    """PPO's settings."""

    share: Fraction
    observation: Annotated[Literal["state", "cameras"], Lower]
    round_steps: Count
    first_learning_rate: Annotated[float, Field(gt=0, le=0.1)]
    learning_rate: Annotated[float, Field(gt=0, le=0.1)]
    critic_learning_rate: Annotated[float, Field(gt=0, le=0.1)]
    kl: Annotated[float, Field(gt=0, le=1)]
    batch: Batch
    epochs: Annotated[int, Field(ge=1, le=100)]
    clip: Annotated[float, Field(gt=0, lt=1)]
    discount: Fraction
    gae_lambda: Fraction
    noise: Annotated[float, Field(gt=0, le=1)]
    grip_exploration: Fraction
    curriculum: Fraction
    retries: Fraction
    pose_error: Annotated[float, Field(ge=0, le=10)]
    force_penalty: NonNegative
    failure_penalty: NonNegative
    acceleration_penalty: NonNegative

    @property
    def uses_cameras(self) -> bool:
        """Whether PPO trains the whole actor from images, and not the state policy."""
        return self.observation == "cameras"


class Training(Section):
    """A run's budget, workers and algorithms."""

    sim: Annotated[Literal["mujoco", "gazebo"], Lower]
    seed: Annotated[int, Field(ge=0, lt=2**32)]
    steps: Annotated[int, Field(ge=1, le=10**9)]
    minutes: Positive | None
    workers: Annotated[int, Field(ge=1, le=256)] | None
    ray: Annotated[str, Field(min_length=1, max_length=300)] | None
    warm_start: Annotated[Literal["expert", "none"], Lower]
    easier: Fraction
    randomize: bool
    any_colours: bool
    round_steps: Count
    episode_steps: Count
    batch: Batch
    validation_episodes: Annotated[int, Field(ge=1, le=10_000)]
    second_worth: Annotated[float, Field(gt=0, le=1)]
    network: Network
    imitation: Imitation
    ppo: Ppo

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if self.round_steps < self.batch:
            raise ValueError("make round_steps at least as large as batch")
        return self
