import numpy as np
import pytest

from baxter_drl.geometry.transforms import compute_yaw
from baxter_drl.sim.randomization import textures
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.sim.randomization.parameters import sample_episodes
from baxter_drl.task.parts.factory import get_geometry
from support import update_task


def sample_values(task, seeds=range(400), **conditions):
    """Return every field of the parameters and the appearance, by name."""
    parameters, appearance = sample_episodes(task, np.array(seeds), Conditions(**conditions))
    return vars(parameters) | vars(appearance)


@pytest.mark.parametrize(("level", "degrees"), [("loose", 0), ("standard", 30), ("tight", 45)])
def test_parts_start_across_the_levels_whole_range(task, level, degrees):
    parts = sample_values(update_task(task, level=level))["parts"]
    assert np.allclose(np.ptp(parts[..., :2, 3], axis=0), (0.2, 0.1), rtol=0.03)
    yaws = np.degrees(compute_yaw(parts) - get_geometry(task).start_yaws)
    assert abs(yaws).max() == pytest.approx(degrees, abs=0.5)


@pytest.mark.parametrize(
    ("get_error", "max_error"),
    [
        (lambda values: values["velocity_gains"] - 1, 0.15),
        (lambda values: values["lag"], 0.3),
        (lambda values: values["image_age"], 1),
        (lambda values: values["camera_errors"][..., :3, 3], 0.002),
        (lambda values: values["camera_errors"][..., 2, 0], np.radians(1)),
        (lambda values: values["gap_offsets"], 0.002),
        (lambda values: values["table_height"] + 0.175, 0.003),
    ],
)
def test_rough_has_its_stated_ranges_and_training_at_least_those(task, get_error, max_error):
    rough_errors = get_error(sample_values(task, rough=True))
    assert abs(rough_errors).max() == pytest.approx(max_error, rel=0.02)
    assert abs(get_error(sample_values(task, randomize=True))).max() >= max_error
    assert not get_error(sample_values(task)).any()


def test_rough_joint_offsets_have_their_stated_standard_deviation(task):
    assert sample_values(task, rough=True)["joint_offsets"].std() == pytest.approx(0.006, rel=0.03)


@pytest.mark.parametrize("condition", ["rough", "randomize", "nudge", "unfamiliar"])
def test_a_seed_gives_the_same_episode_in_any_batch_and_the_same_layout(task, condition):
    alone = sample_values(task, [7], **{condition: True})
    in_batch = sample_values(task, [3, 7, 9], **{condition: True})
    for name in alone.keys() - {"scenery", "seed"}:
        assert np.allclose(alone[name][0], in_batch[name][1]), name
    assert (alone["parts"] == sample_values(task, [7])["parts"])[..., :2, :].all()


def test_training_never_samples_what_is_unfamiliar(task):
    def list_scenery_types(**conditions):
        sceneries = filter(None, sample_values(task, range(60), **conditions)["scenery"])
        return {
            (distractor.shape, bool(scenery.lamp))
            for scenery in sceneries
            for distractor in scenery.distractors
        }

    assert list_scenery_types(randomize=True) == {("box", False)}
    assert list_scenery_types(unfamiliar=True) == {("sphere", True), ("cylinder", True)}
    assert not set(textures.TRAINING) & set(textures.UNFAMILIAR)
