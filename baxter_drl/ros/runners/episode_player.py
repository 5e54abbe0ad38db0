"""Resets one simulated graph, and plays an episode in it."""

import numpy as np
from baxter_drl_msgs.srv import Reset
from std_srvs.srv import Trigger

from baxter_drl.bags.contents import convert_from_pose_message
from baxter_drl.errors import UserError
from baxter_drl.evaluation.results import Outcome
from baxter_drl.robot.safety.guard import Mode
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode
from baxter_drl.ros.common.episodes import STARTUP_TIMEOUT, EpisodeCoordinator
from baxter_drl.task.terminations import Ending


class EpisodePlayer:
    """Serves only `runner/stop`, which ends one episode."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self.episodes = EpisodeCoordinator(node)
        self._reset = node.create_client(Reset, topics.RESET)
        self._outputs: list[topics.LatestMessage] = []  # the policy's, the last to be sent first
        if self.episodes.is_recorded:
            self._outputs = [
                topics.LatestMessage(node, topic, self.episodes.notify_waiters)
                for topic in (topics.PART_POSES, topics.ACTION)
            ]
        if not node.stepped:
            self._images = topics.LatestMessage(node, topics.IMAGES)
        self._is_interrupted = False
        node.create_service(Trigger, topics.OPERATOR.format("stop"), self._handle_stop)

    async def play_episode(self, seed: int, number: int, is_filmed: bool = False) -> Outcome:
        """Reset the simulator to `seed`, and return the outcome. `number` is for the bag."""
        episodes, stepped = self.episodes, self._node.stepped
        episodes.check_action_publishers()
        await episodes.require_recorder()
        request = Reset.Request(seed=seed, film=is_filmed)
        start = await episodes.call_service(self._reset, request, STARTUP_TIMEOUT)
        if not stepped:
            await episodes.wait_until(lambda: self._is_live(start.time), STARTUP_TIMEOUT)
        self._is_interrupted = False
        episodes.publish_request(
            Mode.RUN, start.time if stepped else None, rearm=True, number=number
        )
        while not self._get_ending():
            progress_time = episodes.progress.message.time
            await episodes.wait_until(self._get_ending, STARTUP_TIMEOUT)
            if not self._get_ending() and episodes.progress.message.time == progress_time:
                raise UserError(
                    f"the episode has not advanced for {STARTUP_TIMEOUT:g} s: see /diagnostics,"
                    " and have each action copy its observation's episode, tick and time"
                )
        parts = np.array([convert_from_pose_message(part) for part in start.parts])
        outcome = Outcome(
            seed, parts, self._get_ending() or Ending.GUARD_STOP, *episodes.get_ticks_and_rewards()
        )
        if stepped:  # the policy answers the last observation too, which a bag must hold
            final_time = episodes.progress.message.time
            if answer := next((each for each in self._outputs if each.message.time), None):
                await episodes.wait_until(lambda: answer.message.time >= final_time, 1)
            episodes.publish_request(Mode.IDLE, final_time + 1)
        else:
            episodes.publish_request(Mode.IDLE)
            await episodes.wait_until(episodes.has_guard_finished, 1)
        return outcome

    def _get_ending(self) -> Ending | None:
        return self.episodes.get_ending() or (
            Ending.OPERATOR_STOP if self._is_interrupted else None
        )

    def _is_live(self, settle_time: int) -> bool:
        return bool(self._images.message.time > settle_time and self.episodes.is_guard_alive())

    def _handle_stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._is_interrupted = True
        response.success, response.message = True, "the episode has ended"
        return response
