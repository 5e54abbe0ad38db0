"""The simulator in step with the policy: time passes only when the guard hands over a tick."""

import time
from collections.abc import Callable

import numpy as np
from baxter_drl_msgs.srv import Reset, Step
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from baxter_drl.config.task import Task
from baxter_drl.robot.constants import JOINT_COUNT, TICK, TICK_NS
from baxter_drl.ros.baxter.robot_publishers import (
    RobotPublishers,
    create_camera_info,
    create_ground_truth,
)
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode, Diagnostics
from baxter_drl.ros.common.messages import (
    convert_to_image_message,
    convert_to_pose_message,
    convert_to_stamp,
)
from baxter_drl.sim.stand_in.firmware import Firmware
from baxter_drl.sim.workcell import SimulatedWorkcell
from baxter_drl.task.camera import compute_intrinsics

_EPISODE_GAP = 20 * TICK_NS  # between episodes, so that no history reaches across


class SteppedSimulation:
    """Serves `simulator/reset` and `simulator/step`."""

    def __init__(
        self,
        node: BaseNode,
        task: Task,
        open_workcell: Callable[[bool], SimulatedWorkcell],
        paced: bool,
    ) -> None:
        self._open_workcell = open_workcell
        self._is_paced = paced
        self._due_time = 0.0
        self._workcell: SimulatedWorkcell | None = None
        self._has_overview = False
        self._is_idle = False
        self._time = 0  # ns
        self._info = create_camera_info(
            compute_intrinsics(task.camera), np.zeros(5), (task.camera.pixels,) * 2
        )
        self._robot = RobotPublishers(node, task)
        self._ground_truth = topics.GROUND_TRUTH.create_publisher(node)
        self._overview = node.create_publisher(Image, topics.OVERVIEW, 10)
        node.create_service(Reset, topics.RESET, self._handle_reset)
        node.create_service(Step, topics.STEP, self._handle_step)
        node.create_steady_timer(0.25, self._repeat_if_idle)

    def get_diagnostics(self) -> Diagnostics:
        return None, {"seconds": self._time / 1e9}

    def close(self) -> None:
        if self._workcell:
            self._workcell.close()

    def _handle_reset(self, request: Reset.Request, response: Reset.Response) -> Reset.Response:
        # The overview is slow to draw, so a scene has it only while a video is recorded.
        if not self._workcell or request.film != self._has_overview:
            self.close()
            self._workcell, self._has_overview = self._open_workcell(request.film), request.film
        self._workcell.reset([0], [request.seed])
        self._firmware = Firmware(has_just_booted=False)
        self._time += _EPISODE_GAP
        self._publish_switches(self._workcell)
        self._publish_state(self._workcell)
        response.time = self._time
        response.parts = list(map(convert_to_pose_message, self._workcell.parameters.parts[0]))
        return response

    def _handle_step(self, request: Step.Request, response: Step.Response) -> Step.Response:
        if self._workcell and request.time == self._time:
            for arm, (joints, gripper) in enumerate(
                zip(request.arms, request.grippers, strict=True)
            ):
                self._firmware.handle_joint_command(arm, joints, now=0)
                self._firmware.grippers[arm].handle_command(gripper, now=0)
            velocities, grippers = self._firmware.get_active_commands(now=0)
            self._workcell.step(velocities[None], grippers[None])
            self._time += TICK_NS
            if self._is_paced:
                self._due_time = max(self._due_time + TICK, now := time.monotonic())
                time.sleep(self._due_time - now)
            if self._workcell.controller.has_tripped[0]:
                self._publish_switches(self._workcell)
            self._publish_state(self._workcell)
            response.accepted = True
        return response

    def _repeat_if_idle(self) -> None:
        """A node that was not yet listening gets the present state this way."""
        if self._workcell and self._is_idle:
            self._publish_switches(self._workcell)
            self._publish_state(self._workcell)
        self._is_idle = True

    def _publish_switches(self, workcell: SimulatedWorkcell) -> None:
        """In step, they change only as an episode ends, so a tick need not repeat them."""
        controller, stamp = workcell.controller, convert_to_stamp(self._time)
        self._robot.publish_cuffs()
        self._robot.publish_collisions(stamp, controller.is_paused[0])
        self._robot.publish_avoidance(
            stamp, controller.is_avoiding_arm[0], controller.is_avoiding_torso[0]
        )

    def _publish_state(self, workcell: SimulatedWorkcell) -> None:
        self._is_idle = False
        stamp, readings = convert_to_stamp(self._time), workcell.get_readings()[0]
        if self._has_overview:
            self._overview.publish(
                convert_to_image_message(workcell.simulator.render_overview(0), Header(stamp=stamp))
            )
        for arm, pixels in enumerate(workcell.images[0]):
            self._robot.publish_image(arm, pixels, self._info, stamp)
        self._robot.publish_joints(readings[:JOINT_COUNT], stamp)
        self._robot.publish_grippers(readings[JOINT_COUNT:], self._firmware, stamp)
        self._ground_truth.publish(create_ground_truth(workcell, self._time))
        self._robot.publish_endpoints(readings[:JOINT_COUNT], workcell.forces[0], stamp)
        self._robot.publish_state(self._firmware)
