"""Scripted key presses in a real pseudo-terminal, with no standard input, as under ros2 launch."""

import contextlib
import os
import signal
import subprocess
import termios
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from baxter_drl.bags.bag import Bag
from baxter_drl.bags.contents import convert_from_pose_message
from baxter_drl.bags.ticks import read_ticks
from baxter_drl.geometry.transforms import convert_to_rotation_vector, create_pose
from baxter_drl.robot.keyboard import ANGLE_PER_METRE, STEP_SIZES
from baxter_drl.ros.common import topics
from baxter_drl.task.situation import Situation, State
from baxter_drl.train.adaptation.demonstrations import label_frames, read_frames
from harness.rig import spin_client_node, wait_until
from support import COMMAND, find_processes, read_episode_rows, real_time


class TerminalSession:
    def __init__(self, *words):
        self._keys, self.terminal = os.openpty()
        self.modes, self.screen = termios.tcgetattr(self.terminal), ""
        # The first terminal that a new session opens becomes its own.
        shell_command = [
            "sh",
            "-c",
            'exec 3<>"$0" && "$@" >&3 2>&3; echo "status $?" >&3; sleep 60',
        ]
        self._shell = subprocess.Popen(
            [
                *shell_command,
                os.ttyname(self.terminal),
                *COMMAND,
                "launch",
                "teleop",
                "out:=out",
                *words,
            ],
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )
        threading.Thread(target=self._read_screen, daemon=True).start()

    def press_keys(self, keys):
        os.write(self._keys, keys.encode())

    def wait_for_text(self, text):
        try:
            wait_until(lambda: text in self.screen, 60)
        except TimeoutError:
            pytest.fail(f"no '{text}' in: {self.screen[-2000:]}")

    def close(self):
        os.killpg(self._shell.pid, signal.SIGKILL)
        self._shell.wait()

    def _read_screen(self):
        with contextlib.suppress(OSError):
            while True:
                self.screen += os.read(self._keys, 4096).decode(errors="replace")


class KeyScript:
    """Presses the key that most reduces the error in the simulator's ground truth."""

    def __init__(self, task, session, truth):
        self._task, self._session, self._ground_truth = task, session, truth
        self._hands, self._size = 0, 2

    def get_situation(self):
        truth = self._ground_truth.message
        parts = np.array([convert_from_pose_message(part) for part in truth.parts])
        state = State(truth.joints.reshape(2, 7), truth.gaps, parts, -0.175)
        return Situation(self._task, State.stack_rows([state]))[0]

    def press_keys(self, hands, key, size=None, ticks=1):
        """`hands` counts the presses of Tab from the left hand."""
        size = self._size if size is None else size
        choice = "\t" * ((hands - self._hands) % 4)
        choice += "]" * (size - self._size) + "[" * (self._size - size)
        self._hands, self._size, before = hands, size, self._ground_truth.message.time
        self._session.press_keys(choice + key)
        # No ground truth follows the last tick of the episode.
        wait_until(
            lambda: (
                self._ground_truth.message.time > before + ticks * 10**8
                or "status" in self._session.screen
            )
        )

    def steer_hands(self, hands, error):
        """Until each of the six numbers that `error` gives for the situation is small."""
        opposite_key = None
        while "status" not in self._session.screen:  # at the latest, the episode times out
            errors = error(self.get_situation()) / ([1] * 3 + [ANGLE_PER_METRE] * 3)
            axis = abs(errors).argmax()
            if abs(errors[axis]) < 0.002:
                return
            key, other_key = ["ws", "ad", "rf", "uo", "ik", "jl"][axis][
                :: int(np.sign(errors[axis]))
            ]
            size = int(abs(np.log(np.array(STEP_SIZES) / abs(errors[axis]))).argmin())
            # Equal steps back and forth would keep the joints' springs oscillating.
            self.press_keys(hands, key, max(size - (key == opposite_key), 0))
            opposite_key = other_key


def compute_pose_error(goal, frame):
    return np.append((goal - frame)[:3, 3], convert_to_rotation_vector(goal @ np.linalg.inv(frame)))


def test_scripted_keys_complete_an_assembly(task):
    with (
        spin_client_node("test", "/sim") as node,
        contextlib.closing(TerminalSession("sim:=mujoco", "episodes:=1", "seed:=6")) as session,
    ):
        script = KeyScript(task, session, topics.LatestMessage(node, topics.GROUND_TRUTH))
        session.wait_for_text("guard running")
        assert "w s  ahead, back" in session.screen
        for _ in range(7):
            script.press_keys(2, "f", size=3)
        for arm, height in ((0, 0.05), (1, 0.05), (0, 0), (1, 0)):
            above = create_pose((0, 0, -height))
            script.steer_hands(
                arm,
                lambda now, a=arm, up=above: compute_pose_error(now.grasps[a] @ up, now.hands[a]),
            )
        script.press_keys(2, "c", ticks=6)
        for _ in range(2):
            script.press_keys(2, "r", size=3)
        facing = create_pose((0.02, 0, 0), (0, 0, np.pi))
        square = create_pose((0.62, 0.08, -0.11), (0, 0, -np.pi / 2))
        script.steer_hands(0, lambda now: compute_pose_error(square, now.mates[0]))
        script.steer_hands(1, lambda now: compute_pose_error(now.mates[0] @ facing, now.mates[1]))
        session.wait_for_text("| hover |")

        def compute_insertion_error(now):
            deeper = create_pose((-now.depth - 0.0021, 0, 0), (0, 0, np.pi))
            return compute_pose_error(now.mates[0] @ deeper, now.mates[1]) * (not now.assembled)

        script.steer_hands(1, compute_insertion_error)
        session.wait_for_text("status 0")
        assert termios.tcgetattr(session.terminal) == session.modes
    assert [row["ending"] for row in read_episode_rows("out")] == ["assembled"]
    [bag] = map(Bag, Path().glob("out/evaluations/*/bags/*"))
    assert bag.about["keyboard"]
    assert list(read_ticks(bag))[-1].messages["progress"].ending == "assembled"
    frames = read_frames([bag.path], task)
    assert len(label_frames(frames, task)["part_poses"]) == len(frames) > 50


@real_time
def test_on_a_robot_keys_give_the_commands_and_a_killed_teleop_restores_the_terminal(tmp_path):
    with (
        spin_client_node("test", "/sim") as node,
        contextlib.closing(TerminalSession("stand_in:=true")) as session,
    ):
        joints = topics.LatestMessage(node, topics.JOINTS)
        session.wait_for_text("Ready.")
        assert termios.tcgetattr(session.terminal) != session.modes
        session.press_keys("7p")  # the last joint moves no hand, so no speed cap shortens its step
        session.wait_for_text("prepared: lay out")
        session.press_keys("..")  # too early, and so never carried out
        time.sleep(0.1)
        session.press_keys("\n")
        session.wait_for_text("guard running")
        before = joints.message.frames[-16:].copy()
        session.press_keys("\x1b[A\x1b[1;5D")  # arrows, whose letters are no keys
        time.sleep(0.3)
        assert np.allclose(joints.message.frames[-16:], before, atol=0.01)
        steps = []
        for _ in range(5):  # a step varies with the length of its tick
            before = joints.message.frames[-16:].copy()
            session.press_keys("." * 50)
            time.sleep(0.7)
            steps.append(joints.message.frames[-16:] - before)
        assert np.allclose(np.median(steps, 0), np.eye(16)[6] * 0.038, atol=0.02)
        [pid] = [pid for pid, words in find_processes(tmp_path).items() if "nodes.teleop" in words]
        os.kill(pid, signal.SIGKILL)
        session.wait_for_text("status 1")
        assert termios.tcgetattr(session.terminal) == session.modes


def test_without_a_terminal_it_says_so():
    command = [*COMMAND, "launch", "teleop"]
    process = subprocess.run(command, start_new_session=True, capture_output=True, text=True)
    assert "needs a terminal" in process.stderr
    assert not list(Path().iterdir())
