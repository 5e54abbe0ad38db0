"""view: turns the graph's topics into what rviz and robot_state_publisher read."""

from baxter_drl_msgs.msg import ImagePair
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from baxter_drl.robot import conventions
from baxter_drl.robot.constants import (
    CLOSED,
    JOINT_COUNT,
    JOINT_NAMES,
    SIDES,
    get_joint_angles,
)
from baxter_drl.ros.common import markers, topics
from baxter_drl.ros.common.base import BaseNode, run_node
from baxter_drl.ros.common.observer import GraphObserver
from baxter_drl.sim.scene import FINGER_JOINTS, FINGER_TRAVEL


class ViewNode(BaseNode):
    """Publishes under `view/`."""

    def __init__(self) -> None:
        super().__init__("view")
        self._observer = GraphObserver(self, self.load_configuration().task)
        topics.IMAGES.create_subscription(self, self._receive_images)
        self._images = [self.create_publisher(Image, f"view/{side}/image", 1) for side in SIDES]
        self._joint_states = self.create_publisher(JointState, "view/joint_states", 1)
        self._markers = self.create_publisher(MarkerArray, "view/markers", 1)
        self.create_steady_timer(0.1, self._publish_scene)

    def _create_header(self, frame: str = "") -> Header:
        """Stamp it now, because rviz takes a robot's clock or a bag's for a jump in time."""
        return Header(stamp=self.get_clock().now().to_msg(), frame_id=frame)

    def _receive_images(self, pair: ImagePair) -> None:
        for side, publisher in zip(SIDES, self._images, strict=True):
            image = getattr(pair, side)
            image.header = self._create_header(conventions.HAND_CAMERA.format(side))
            publisher.publish(image)

    def _publish_scene(self) -> None:
        observer = self._observer
        task, readings = observer.task, observer.get_readings()
        fingers = FINGER_TRAVEL * (1 - readings[JOINT_COUNT:] / CLOSED)
        self._joint_states.publish(
            JointState(
                header=self._create_header(),
                name=[*JOINT_NAMES, *FINGER_JOINTS[::2]],
                position=[*readings[:JOINT_COUNT].tolist(), *fingers.tolist()],
            )
        )
        scene_markers = [
            *markers.create_workcell_markers(task),
            *markers.create_part_markers(task, observer.get_part_poses()),
            *markers.create_motion_markers(
                task, get_joint_angles(readings), observer.get_velocities()
            ),
            markers.create_text_marker(task, observer.list_status_lines()),
        ]
        self._markers.publish(MarkerArray(markers=scene_markers))


if __name__ == "__main__":
    run_node("view", ViewNode)
