import numpy as np
import pytest
from baxter_drl_msgs.msg import Episode, ImagePair, JointHistory
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from std_msgs.msg import Header

from baxter_drl.envs.single import AssemblyEnv
from baxter_drl.files import get_resource_path
from baxter_drl.policy.runtime import Policy
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.messages import convert_to_image_message
from harness.rig import Trace, open_rig, wait_until

CONFIGURE, ACTIVATE = Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE


def change_state(rig, transition):
    client = rig.node.create_client(ChangeState, "policy_server/change_state")
    wait_until(lambda: client.service_is_ready() and "policy_server" in rig.diagnostics)
    reply = client.call_async(ChangeState.Request(transition=Transition(id=transition)))
    return wait_until(reply.result).success


def test_it_is_silent_until_active(tmp_path):
    observation, _ = AssemblyEnv().reset(seed=0)
    left, right = (
        convert_to_image_message(observation[f"{side}_image"], Header())
        for side in ("left", "right")
    )
    with open_rig(tmp_path) as rig:
        actions, images = Trace(), topics.IMAGES.create_publisher(rig.node)
        topics.ACTION.create_subscription(rig.node, actions.add_value)
        topics.EPISODE.create_publisher(rig.node).publish(Episode(id=1, mode="run"))
        topics.JOINTS.create_publisher(rig.node).publish(
            JointHistory(time=10**12, frames=observation["joints"].ravel())
        )
        images.publish(ImagePair(time=1, left=left, right=right))
        rig.spawn_node("policy_server")
        assert change_state(rig, CONFIGURE)
        images.publish(ImagePair(time=2, left=left, right=right))
        rig.diagnostics.clear()
        assert change_state(rig, ACTIVATE)
        images.publish(ImagePair(time=3, left=left, right=right))
        action = wait_until(lambda: actions.last)
    assert [one.time for _, one in actions.get_entries(0)] == [3]
    assert np.allclose(action.velocities, Policy("pretrained")(observation)[0][:14])


@pytest.mark.parametrize(
    ("parameter", "content", "problem"),
    [
        ("policy", get_resource_path("policies/standard.onnx").read_bytes()[:-99], "damaged"),
        ("config", b"task: {camera: {view_degrees: 60}}", "another task.camera"),
        ("config", b"task: {table: {height: -0.1}}", "another task.table.height"),
    ],
    ids=["damaged", "camera", "table"],
)
def test_a_wrong_file_is_refused(tmp_path, parameter, content, problem):
    (tmp_path / "file").write_bytes(content)
    with open_rig(tmp_path) as rig:
        rig.spawn_node("policy_server", **{parameter: str(tmp_path / "file")})
        assert not change_state(rig, CONFIGURE)
    assert problem in (tmp_path / "log.txt").read_text()
