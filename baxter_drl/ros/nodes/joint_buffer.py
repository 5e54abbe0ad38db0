"""joint_buffer: publishes the last five frames of joints and grippers, with each new reading."""

from baxter_drl_msgs.msg import JointHistory as JointHistoryMessage

from baxter_drl.robot.safety.rules import find_stale_source
from baxter_drl.ros.baxter.robot_listener import RobotListener
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode, Diagnostics, run_node
from baxter_drl.task.history import JointHistory

_SOURCES = ("joint state", "left gripper state", "right gripper state")


class JointBufferNode(BaseNode):
    """Publishes `observation/joints`."""

    def __init__(self) -> None:
        super().__init__("joint_buffer")
        self._history = JointHistory()
        self._readings = RobotListener(
            self, self._handle_reading, includes_safety_inputs=False
        ).readings
        self._publisher = topics.JOINTS.create_publisher(self)

    def get_diagnostics(self) -> Diagnostics:
        now = 0 if self.stepped else self.get_receive_time()
        return find_stale_source(self._readings, _SOURCES, now), {}

    def _handle_reading(self, source: str) -> None:
        times = [self._readings.receive_times.get(name, -1) for name in _SOURCES]
        is_complete = len(set(times)) == 1 if self.stepped else source == "joint state"
        if is_complete and min(times) >= 0:
            frames = self._history.add_frame(times[0], self._readings.get_frame())
            self._publisher.publish(JointHistoryMessage(time=times[0], frames=frames.ravel()))


if __name__ == "__main__":
    run_node("joint_buffer", JointBufferNode)
