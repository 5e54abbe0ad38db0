import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from baxter_drl.config.loading import load_config
from baxter_drl.config.trust import sanitize_stored_task
from support import update_task

LIMITS = st.fixed_dictionaries(
    {
        "hand_speed": st.floats(0.01, 1),
        "joint_acceleration": st.floats(0.01, 20),
        "look_ahead": st.floats(0.2, 2),
    }
)
INTERVALS = st.lists(st.floats(-3, 3), min_size=2, max_size=2, unique=True).map(sorted)


@given(limits=LIMITS, intervals=st.tuples(INTERVALS, INTERVALS, INTERVALS))
def test_sanitized_task_is_loadable_and_no_looser_than_the_defaults(task, limits, intervals):
    low, high = zip(*intervals, strict=True)
    own_rewards = [{"function": "module:term", "weight": 1}]
    stored = update_task(
        task, limits=limits, workspace={"low": low, "high": high}, own_rewards=own_rewards
    )
    sanitized = sanitize_stored_task(stored)
    assert sanitized.own_rewards == ()
    assert sanitized.limits.hand_speed == min(limits["hand_speed"], 0.25)
    assert sanitized.limits.joint_acceleration == min(limits["joint_acceleration"], 4)
    assert sanitized.limits.look_ahead == max(limits["look_ahead"], 0.3)
    assert np.greater_equal(sanitized.workspace.low, task.workspace.low).all()
    assert np.less_equal(sanitized.workspace.high, task.workspace.high).all()
    assert load_config(base=sanitized).task == sanitized


def test_workspace_keeps_its_stricter_bounds(task):
    stored = update_task(task, workspace={"low": [0.45, -2, -1], "high": [2, 0.4, 0.3]})
    workspace = sanitize_stored_task(stored).workspace
    assert (workspace.low, workspace.high) == ((0.45, -0.52, -0.02), (0.88, 0.4, 0.3))
