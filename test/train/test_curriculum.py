import numpy as np
import pytest

from baxter_drl.config.loading import load_config
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.sim.protocol import Views
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.train.curriculum import Curriculum, sample_start_progress
from support import EXAMPLES, create_idle_action


@pytest.mark.parametrize(
    ("sim", "file"), [("mujoco", None), ("mujoco", EXAMPLES / "round_peg.yaml"), ("gazebo", None)]
)
def test_later_starts_hold_the_parts_nearer_to_the_finish_and_without_force(sim, file):
    conditions = Conditions(rough=True)
    env = BatchedEnv(load_config(file).task, sim, 1, conditions, Views(cameras=False))
    depths = []
    for seed, progress in enumerate([0.2, 0.38, 0.55, 0.8, 0.96]):
        env.reset([0], [seed], {"start_progress": progress})
        is_grasped = progress > 0.3
        for _ in range(3):
            env.step(create_idle_action(255 * is_grasped)[None])
        situation = env.situation[0]
        assert all(situation.held) == is_grasped
        assert max(situation.reaches) < (0.01 if is_grasped else 0.05)
        assert not env.has_ended[0]
        assert env.workcell.peak_forces.max() < 4
        depths.append(situation.depth)
    env.close()
    assert situation.in_bore
    assert depths[1:] == sorted(depths[1:])


def test_the_starts_that_succeed_half_of_the_time_get_the_most_steps():
    curriculum, rng = Curriculum(share=1), np.random.default_rng(0)
    assert np.argmax(curriculum.compute_probabilities()) == 10  # at first, those at the finish
    for _ in range(30):
        starts = sample_start_progress(curriculum.compute_probabilities(), 200, rng)
        is_assembled = rng.random(200) < np.interp(starts, (0.4, 0.68), (0, 1))
        curriculum.add_episodes(starts, is_assembled, np.full(200, 20))
    starts = sample_start_progress(curriculum.compute_probabilities(), 2000, rng)
    assert np.mean((starts > 0.39) & (starts < 0.69)) > 0.7


def test_only_the_latest_failures_are_kept():
    curriculum = Curriculum(share=1)
    assert curriculum.get_failures() == ()
    curriculum.add_failures(np.arange(899_000, 900_000), np.full(1000, 0.3))
    assert len(curriculum.get_failures()) == 256
    assert curriculum.get_failures()[-1] == (899_999, 0.3)
