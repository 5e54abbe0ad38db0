"""`realtime:=true`: the simulator runs free, resets on request and publishes ground truth."""

import numpy as np
from baxter_drl_msgs.srv import Reset

from baxter_drl.config.task import Task
from baxter_drl.ros.baxter.robot_publishers import (
    RobotPublishers,
    create_camera_info,
    create_ground_truth,
)
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode
from baxter_drl.ros.common.messages import convert_to_pose_message
from baxter_drl.ros.simulation.realtime import RealTimeSimulation
from baxter_drl.sim.stand_in.firmware import Firmware
from baxter_drl.sim.stand_in.free_running import FreeRunningRobot
from baxter_drl.sim.workcell import SimulatedWorkcell
from baxter_drl.task.camera import compute_intrinsics

_SETTLING_TIME = 700_000_000  # ns, until the jump has left the joint history


class FreeSimulation(RealTimeSimulation):
    """Publishes the policy's own images, once a tick."""

    def __init__(self, node: BaseNode, task: Task, workcell: SimulatedWorkcell) -> None:
        robot = FreeRunningRobot(
            task, workcell, Firmware(has_just_booted=False), seed=0, is_attended=False
        )
        super().__init__(node, robot, RobotPublishers(node, task))
        self._info = create_camera_info(
            compute_intrinsics(task.camera), np.zeros(5), (task.camera.pixels,) * 2
        )
        self._ground_truth = topics.GROUND_TRUTH.create_publisher(node)
        node.create_service(Reset, topics.RESET, self._handle_reset)

    def handle_tick(self) -> None:
        for arm, pixels in enumerate(self.robot.workcell.images[0]):
            self.publishers.publish_image(arm, pixels, self._info, self.create_stamp())
        self._ground_truth.publish(
            create_ground_truth(self.robot.workcell, self._node.get_receive_time())
        )

    def _handle_reset(self, request: Reset.Request, response: Reset.Response) -> Reset.Response:
        self.robot.reset_scene(request.seed)
        response.time = self._node.get_receive_time() + _SETTLING_TIME
        response.parts = [
            convert_to_pose_message(part) for part in self.robot.workcell.parameters.parts[0]
        ]
        return response
