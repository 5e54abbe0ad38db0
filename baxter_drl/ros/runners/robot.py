"""The runner on a robot: nothing happens until the operator calls a service."""

import dataclasses
import math
import sys
from collections.abc import Awaitable, Callable

from rclpy.callback_groups import ReentrantCallbackGroup
from std_srvs.srv import SetBool, Trigger

from baxter_drl.errors import UserError
from baxter_drl.evaluation.results import EvaluationResults, Outcome
from baxter_drl.robot.conventions import LINK_CONNECTING, ROBOT_STATE
from baxter_drl.robot.safety.guard import Mode, Status
from baxter_drl.ros.baxter.camera_setup import CameraSetup
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode
from baxter_drl.ros.common.episodes import STARTING_UP, STARTUP_TIMEOUT, EpisodeCoordinator
from baxter_drl.task.terminations import Ending

_PREPARE_REMEDY = "call prepare first"
_LINK_TIMEOUT = 5.0  # s; longer than the link takes to name a problem
_GUARD_TIMEOUT_REASON = f"{topics.GUARD_STATE.name} has had no message for 0.5 s"


class RobotRunner:
    """Serves the operator's commands, each as `runner/COMMAND`."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._episodes = EpisodeCoordinator(node)
        self._is_shadow = node.read_parameter(
            "shadow", False, "No guard runs, so nothing is commanded."
        )
        self._has_policy = node.read_parameter(
            "has_policy", True, "False if it only serves calibrate or untuck, and plays no episode."
        )
        self._link = topics.LatestMessage(node, topics.LINK_STATE)
        if node.read_parameter("linked", False, "The node link runs, and must be connected."):
            self._link.message.data = LINK_CONNECTING
        self.results = EvaluationResults(
            self._episodes.output_directory, None, **self._episodes.subject
        )
        self._cameras = CameraSetup(node, self._episodes)
        self._current_command: str | None = STARTING_UP
        self._is_interrupted = False
        self._outcome: Outcome | None = None
        group = ReentrantCallbackGroup()
        for name, coroutine in (
            ("prepare", self._prepare_robot),
            ("start", self._run_episode),
            ("release", self._release_parts),
            ("untuck", self._untuck_arms),
            ("measure", self._excite_joints),
            ("open_cameras", self._open_cameras),
        ):
            node.create_service(
                Trigger,
                topics.OPERATOR.format(name),
                self._create_handler(name, coroutine),
                callback_group=group,
            )
        node.create_service(
            Trigger, topics.OPERATOR.format("stop"), self._handle_stop, callback_group=group
        )
        node.create_service(
            SetBool, topics.OPERATOR.format("verdict"), self._handle_verdict, callback_group=group
        )

    async def run(self) -> None:
        """Wait for the other nodes, and then accept commands."""
        if self._has_policy:
            await self._episodes.activate_policy()
        await self._episodes.wait_until(
            lambda: self._is_shadow or self._episodes.is_guard_alive(), STARTUP_TIMEOUT
        )
        if self._episodes.subject.get("sim") == "stand_in":  # its first start converts the meshes
            await self._episodes.wait_until(
                lambda: self._node.count_publishers(ROBOT_STATE), STARTUP_TIMEOUT
            )
        self._current_command = None
        if not self._has_policy:
            return
        namespace = self._node.get_namespace()
        command = "baxter-drl robot prepare" + (
            "" if namespace == "/" else f" --namespace {namespace}"
        )
        print(f"Ready. Nothing moves until you run: {command}", file=sys.stderr, flush=True)

    def close(self) -> None:
        """Record any running episode, and print the summary."""
        if self._current_command == "start" and self._episodes.episode.mode == Mode.RUN:
            self._record_outcome(Ending.OPERATOR_STOP, "the launch ended")
        self._episodes.publish_request(Mode.IDLE)
        if self.results:
            print(self.results.format_summary(), flush=True)

    def _create_handler(
        self, name: str, coroutine: Callable[[], Awaitable[str]]
    ) -> Callable[[Trigger.Request, Trigger.Response], Awaitable[Trigger.Response]]:
        """One request at a time. One that finds the runner busy is refused, and never queued."""

        async def handle_request(
            _: Trigger.Request, response: Trigger.Response
        ) -> Trigger.Response:
            if self._current_command:
                response.message = (
                    f"the runner is busy ({self._current_command}): wait, or call stop"
                )
                return response
            self._current_command, self._is_interrupted = name, False
            try:
                response.success, response.message = True, await coroutine()
            except (UserError, OSError) as error:
                response.success, response.message = False, str(error)
            if self._is_interrupted:
                self._episodes.publish_request(Mode.IDLE)
            self._current_command = None
            if self._has_policy:
                print(f"{name}: {response.message}", file=sys.stderr, flush=True)
            return response

        return handle_request

    async def _require_link(self) -> None:
        await self._episodes.wait_until(lambda: not self._link.message.data, _LINK_TIMEOUT)
        if problem := self._link.message.data:
            raise UserError(problem)

    async def _open_cameras(self) -> str:
        await self._require_link()
        await self._cameras.open_cameras()
        return "the cameras are open"

    async def _prepare_robot(self) -> str:
        await self._open_cameras()
        if not self._is_shadow:
            await self._request_from_guard(Mode.PREPARE)
        return "prepared: lay out the parts, stand clear, and call start"

    async def _release_parts(self) -> str:
        await self._request_from_guard(Mode.RELEASE)
        return "the grippers are open"

    async def _untuck_arms(self) -> str:
        await self._require_link()
        await self._request_from_guard(Mode.UNTUCK)
        return "the robot is enabled, and no arm is tucked"

    async def _excite_joints(self) -> str:
        await self._open_cameras()
        await self._request_from_guard(Mode.MEASURE)
        return "the motions for calibrate are complete"

    async def _request_from_guard(self, mode: Mode) -> None:
        if self._is_shadow:
            raise UserError("nothing is commanded in shadow mode: end that launch first")
        episodes = self._episodes
        if not self._is_aborted():
            episodes.publish_request(mode, rearm=mode is not Mode.RELEASE)
            await episodes.wait_until(
                lambda: episodes.has_guard_finished() or self._is_aborted(), math.inf
            )
        if self._is_aborted():
            episodes.publish_request(Mode.IDLE)
            raise UserError(
                "stopped by the operator" if self._is_interrupted else _GUARD_TIMEOUT_REASON
            )
        if episodes.guard.message.failed:
            raise UserError(episodes.guard.message.reason)

    def _is_aborted(self) -> bool:
        return self._is_interrupted or not (self._is_shadow or self._episodes.is_guard_alive())

    async def _run_episode(self) -> str:
        episodes, guard = self._episodes, self._episodes.guard
        if not self._has_policy:
            raise UserError("no policy runs: launch real_robot_policy")
        is_prepared = episodes.episode.mode == Mode.PREPARE and guard.message.state == Status.READY
        if not (self._is_shadow or is_prepared):
            cause = (
                f"the guard has stopped ({guard.message.reason})"
                if guard.message.reason
                else "not prepared"
            )
            raise UserError(f"{cause}: {_PREPARE_REMEDY}")
        episodes.check_action_publishers()
        await episodes.require_recorder()
        if self._is_interrupted:
            raise UserError("stopped by the operator")
        episodes.publish_request(Mode.RUN, number=len(self.results) + 1)
        await episodes.wait_until(lambda: episodes.get_ending() or self._is_aborted(), math.inf)
        ending = episodes.get_ending() or (
            Ending.OPERATOR_STOP if self._is_interrupted else Ending.GUARD_STOP
        )
        reason = guard.message.reason if episodes.get_ending() else _GUARD_TIMEOUT_REASON
        has_started = guard.message.answered >= episodes.episode.start
        is_stopped = ending in (Ending.GUARD_STOP, Ending.PROTECTIVE_STOP)
        if is_stopped and not has_started:
            episodes.publish_request(Mode.IDLE)
            raise UserError(f"not started, because {reason}: {_PREPARE_REMEDY}")
        if is_stopped:
            raise UserError(f"{self._record_outcome(ending, reason)}, because {reason}")
        return self._record_outcome(ending)

    def _record_outcome(self, ending: Ending, reason: str = "") -> str:
        ticks, rewards = self._episodes.get_ticks_and_rewards()
        self._episodes.publish_request(Mode.IDLE)
        notes = {"monitor": str(ending), "operator": "", "reason": reason}
        self._outcome = Outcome(None, None, ending, ticks, rewards, notes)
        number = self.results.add_outcome(self._outcome)
        self.results.write_files()
        return f"episode {number}: {self._outcome}"

    def _handle_stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        """Also revoke the preparation, so that a `start` which arrives just after is refused."""
        self._is_interrupted = True
        if not self._current_command:
            self._episodes.publish_request(Mode.IDLE)
        self._episodes.notify_waiters()
        response.success, response.message = (
            True,
            "stopped" if self._current_command else "nothing was moving",
        )
        return response

    def _handle_verdict(
        self, request: SetBool.Request, response: SetBool.Response
    ) -> SetBool.Response:
        """Record the operator's verdict on the last episode, beside the monitor's."""
        if not (outcome := self._outcome):
            response.message = "no episode has ended yet"
            return response
        monitor_ending = Ending(outcome.notes["monitor"])
        failure = Ending.REJECTED if monitor_ending is Ending.ASSEMBLED else monitor_ending
        notes = outcome.notes | {"operator": "assembled" if request.data else "failed"}
        ending = Ending.ASSEMBLED if request.data else failure
        number = self.results.replace_last_outcome(
            dataclasses.replace(outcome, ending=ending, notes=notes)
        )
        try:
            self.results.write_files()
        except OSError as error:
            response.message = str(error)
            return response
        response.success = True
        outcome_for_monitor = "confirmed" if ending is monitor_ending else "overruled"
        response.message = f"episode {number}: {ending}; the monitor is {outcome_for_monitor}"
        return response
