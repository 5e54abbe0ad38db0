"""A simulated robot that runs on the wall clock, whatever its software does."""

from collections import deque

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.robot.constants import JOINT_COUNT, JOINTS
from baxter_drl.robot.conventions import TIMEOUT
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.robot.tuck import TUCKED, UNTUCKED
from baxter_drl.sim.protocol import COMMAND_PERIOD, COMMANDS_PER_TICK
from baxter_drl.sim.stand_in.backlog import BACKLOG_GROWTH, MAX_BACKLOG
from baxter_drl.sim.stand_in.firmware import Firmware, JointCommand
from baxter_drl.sim.workcell import SimulatedWorkcell
from baxter_drl.task.situation import Situation

FAULTS = {
    "clear": "ends every fault, releases the e-stop and resets the robot",
    "home": "the same, and puts the arms and new parts at the start",
    "tucked": "the robot is disabled, with its arms tucked",
    "estop": "the e-stop is pressed",
    "disable": "the robot is disabled",
    "cuff": "the left cuff is squeezed",
    "impact": "the right arm reports an impact",
    "avoidance": "the robot reports that it pushes the arms apart",
    "force": "the left hand is pushed with 20 N",
    "stuck": "the arms ignore their commands",
    "runaway": "a wrist turns by itself",
    "slow": "the arms run at 60% of the commanded speed",
    "displace": "the left hand jumps out of the workspace",
    "nan": "a joint reads NaN",
    "no_joints": "the arms' joint states end, while the fingers' go on",
    "no_images": "the right camera's images end",
    "frozen_images": "the left camera repeats one image",
    "no_cuffs": "the cuffs' states end",
    "no_collisions": "the collision states end",
    "no_avoidance": "the collision avoidance states end",
    "gripper_error": "the grippers report an error",
    "late_images": "the images arrive steadily, but 2 s late",
    "late_joints": "the joint states arrive steadily, but 2 s late",
    "late_endpoints": "the endpoint states arrive steadily, but 2 s late",
    "late_grippers": "the gripper states arrive steadily, but 2 s late",
    "late_collisions": "the collision states arrive steadily, but 2 s late",
    "backlog": "every stamped topic falls behind, by up to 2 s",
    "restamped_backlog": "the images fall behind by up to 2 s, and the bridge restamps them",
    "second_robot": "something else publishes robot/state too",
    "freeze": "the bridge passes nothing for 0.4 s",
    "stalls": "the bridge does so every second",
    "long_timeout": "the arms' timeout is 5 s, whatever is configured",
    "guided": "the sheet lies on the table, and both hands are guided over it, for calibrate",
    "deaf_grippers": "the grippers ignore every command",
}
_FREEZE_TIME = 0.4  # s
_MAX_CATCH_UP_TIME = 0.1  # s; time lost to a longer stall is skipped


class FreeRunningRobot:
    """With `is_attended`, new parts are laid out whenever the empty hands are back at the start."""

    def __init__(
        self,
        task: Task,
        workcell: SimulatedWorkcell,
        firmware: Firmware,
        seed: int,
        is_attended: bool,
    ) -> None:
        self._task = task
        self.workcell = workcell
        self.firmware = firmware
        self._start_angles = compute_start_angles(task)
        self._is_attended = is_attended
        self._time: float | None = None
        self._frozen_until = 0.0
        self.faults: dict[str, float] = {}  # each with its start time
        self.assembly_count = 0
        # Each with its arm and receive time. Any thread may append.
        self.pending_commands: deque[tuple[int, JointCommand, float]] = deque()
        self.reset_scene(seed, UNTUCKED if is_attended else None)

    def reset_scene(
        self, seed: int, angles: Array | None = None, keeps_velocities: bool = False
    ) -> None:
        """Start the episode of `seed`, with the arms at (2, 7) `angles` if they are given."""
        self.seed = seed
        self.command_count = 0
        self._is_assembled = self._have_parts_moved = False
        self.workcell.reset(
            [0], [seed], {} if angles is None else {"angles": angles}, keeps_velocities
        )
        for gripper in self.firmware.grippers:
            gripper.target = 0.0
        self._time = None

    def set_fault(self, name: str, now: float) -> None:
        """Start the fault `name`, a key of `FAULTS`, at `now` in seconds."""
        firmware = self.firmware
        if name in ("clear", "home"):
            self.faults.clear()
            firmware.stopped, firmware.timeouts = False, [TIMEOUT, TIMEOUT]
        if name == "home":
            self.reset_scene(self.seed + 1)
        elif name in ("estop", "disable"):
            firmware.enabled, firmware.stopped = False, name == "estop"
        elif name == "tucked":
            firmware.enabled = False
            self.reset_scene(self.seed, TUCKED)
        elif name == "displace":
            self.reset_scene(
                self.seed, self._start_angles + np.outer([1, 0], [0.6, 0, 0, 0, 0, 0, 0])
            )
        elif name == "freeze":
            self._frozen_until = now + _FREEZE_TIME
        elif name != "clear":
            self.faults[name] = now

    def get_delay(self, topic_group: str, now: float) -> float:
        """Return the bridge's delay in s, for a `topic_group` such as "images" or "joints"."""
        if f"late_{topic_group}" in self.faults:
            return MAX_BACKLOG
        start_time, latency = self.faults.get("backlog", now), 0.0
        if topic_group == "images":
            latency = self._task.dynamics.image_latency if self._task.dynamics else 0.0
            start_time = self.faults.get("restamped_backlog", start_time)
        return min(latency + BACKLOG_GROWTH * (now - start_time), MAX_BACKLOG)

    def is_frozen(self, now: float) -> bool:
        """Return whether the bridge passes nothing at `now`."""
        return now < self._frozen_until or ("stalls" in self.faults and now % 1 < _FREEZE_TIME)

    def get_state_age(self, now: float) -> float:
        """Return the time in s from the last physics step to `now`."""
        return 0.0 if self._time is None else now - self._time

    def step_until(self, now: float) -> bool:
        """Run the physics up to `now`, and return whether a tick ended."""
        self._time = max(now if self._time is None else self._time, now - _MAX_CATCH_UP_TIME)
        has_ticked = False
        while (
            self._time is not None and (due_count := round((now - self._time) / COMMAND_PERIOD)) > 0
        ):
            command_count = min(
                due_count, COMMANDS_PER_TICK - self.command_count % COMMANDS_PER_TICK
            )
            times = self._time + COMMAND_PERIOD * (np.arange(command_count) + 0.5)
            velocities, grippers = zip(*map(self._compute_commands, times.tolist()), strict=True)
            has_commands = np.repeat(self.firmware.find_commanded_arms(times[-1]), len(JOINTS))
            self.workcell.run_commands(
                np.array([velocities]), grippers[-1][None], np.array([True]), has_commands[None]
            )
            self._time += command_count * COMMAND_PERIOD
            self.command_count += command_count
            if self.command_count % COMMANDS_PER_TICK == 0:
                has_ticked = True
                self._update_attendance()
        return has_ticked

    def _compute_commands(self, now: float) -> tuple[Array, Array]:
        while self.pending_commands and self.pending_commands[0][2] <= now:
            self.firmware.handle_joint_command(*self.pending_commands.popleft())
        if "long_timeout" in self.faults:
            self.firmware.timeouts = [5.0, 5.0]
        velocities, grippers = self.firmware.get_active_commands(now)
        velocities *= 0.6 if "slow" in self.faults else 1
        velocities *= not self.faults.keys() & {"stuck", "cuff"}
        if "runaway" in self.faults and velocities.any():
            velocities[13] += 0.6
        return velocities, grippers

    def _update_attendance(self) -> None:
        if not self._is_attended:
            return
        state = self.workcell.state
        if not self._is_assembled and Situation(self._task, state).assembled[0]:
            self._is_assembled = True
            self.assembly_count += 1
        self._have_parts_moved |= abs(state.parts - self.workcell.parameters.parts).max() > 0.002
        is_at_start = abs(state.angles - self._start_angles).max() < 0.05
        if (
            self._have_parts_moved
            and is_at_start
            and self.workcell.get_readings()[0, JOINT_COUNT:].max() < 25
        ):
            self.reset_scene(self.seed + 1, state.angles, keeps_velocities=True)
