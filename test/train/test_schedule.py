import pytest
from hypothesis import given
from hypothesis import strategies as st

from baxter_drl.config.loading import load_config
from baxter_drl.train.checkpoints import Progress
from baxter_drl.train.schedule import plan_next_round, plan_stages


def plan_rounds(settings, rate=300, progress=None):
    """Yield the rounds. `rate` is that of steps with cameras, in a second."""
    progress, stages = progress or Progress(), plan_stages(settings, has_state_policy=False)
    while current := plan_next_round(settings, stages, progress):
        seconds = current.steps / rate / (1 if current.stage.uses_cameras else 11)
        progress.add_round(current.stage.name, current.steps, seconds)
        yield current


def list_stage_names(rounds):
    return list(dict.fromkeys(current.stage.name for current in rounds))


@given(st.integers(8, 300_000))
def test_a_step_budget_is_spent_exactly_and_each_stage_runs_from_0_to_1(steps):
    rounds = list(plan_rounds(load_config(steps=steps).training))
    cost = sum(r.steps * r.stage.step_cost for r in rounds if r.stage.name != "cloning")
    assert cost == pytest.approx(steps, abs=0.6)
    assert list_stage_names(rounds) == ["cloning", "ppo", "imitation"]
    for name in list_stage_names(rounds):
        bounds = [(r.start, r.end) for r in rounds if r.stage.name == name]
        assert (bounds[0][0], bounds[-1][1]) == (0, pytest.approx(1, abs=0.15))


@given(st.floats(2, 90), st.floats(200, 5000))
def test_a_time_budget_is_kept_on_any_machine(minutes, rate):
    progress = Progress()
    rounds = list(plan_rounds(load_config(minutes=minutes).training, rate, progress))
    assert progress.seconds == pytest.approx(minutes * 60, rel=0.06)
    assert list_stage_names(rounds) == ["cloning", "ppo", "imitation"]


@pytest.mark.parametrize("rate", [50, 300, 3000])
def test_a_time_budget_gives_the_warm_start_its_steps_at_any_rate(rate):
    progress = Progress()
    assert list(plan_rounds(load_config(minutes=20).training, rate, progress))
    assert progress.stage_steps["cloning"] == pytest.approx(98_304, rel=0.05)


@pytest.mark.parametrize(("startup_seconds", "validation_seconds"), [(40, 0), (10, 20)])
def test_a_time_budget_includes_startup_and_validation(startup_seconds, validation_seconds):
    progress = Progress(overhead_seconds=startup_seconds, validation_seconds=validation_seconds)
    assert list(plan_rounds(load_config(minutes=5).training, 500, progress))
    assert progress.wall_seconds + validation_seconds == pytest.approx(300, abs=5)


def test_a_startup_longer_than_the_budget_still_leaves_a_round_of_each_stage():
    rounds = plan_rounds(load_config(minutes=0.1).training, progress=Progress(overhead_seconds=60))
    assert list_stage_names(rounds) == ["cloning", "ppo", "imitation"]


@pytest.mark.parametrize(
    ("training", "has_state_policy", "expected_names"),
    [
        ({"warm_start": "None"}, False, ["ppo", "imitation"]),
        ({"seed": 1}, False, ["cloning", "ppo", "imitation"]),
        ({}, True, ["ppo", "imitation"]),
        ({"ppo": {"share": 0}}, False, ["cloning", "imitation"]),
        ({"ppo": {"observation": "cameras"}}, False, ["cloning", "imitation", "ppo"]),
        ({"ppo": {"observation": "cameras", "share": 1}}, False, ["ppo"]),
    ],
)
def test_the_stages_follow_the_settings(training, has_state_policy, expected_names):
    stages = plan_stages(load_config({"training": training}).training, has_state_policy)
    assert [stage.name for stage in stages] == expected_names
    assert sum(stage.share for stage in stages) == pytest.approx(1)
