"""monitor: follows an episode, and publishes its reward and its ending."""

import numpy as np
from baxter_drl_msgs.msg import GroundTruth, PartPoses, Progress

from baxter_drl.bags.contents import read_part_poses, read_true_state
from baxter_drl.robot import kinematics
from baxter_drl.robot.constants import TICK_NS
from baxter_drl.robot.safety.guard import Mode
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode, Diagnostics, run_node
from baxter_drl.task.estimate import SituationEstimator
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.rewards import classify_phases
from baxter_drl.task.situation import Situation
from baxter_drl.task.tracker import EpisodeTracker


class MonitorNode(BaseNode):
    """Publishes `progress`."""

    def __init__(self) -> None:
        super().__init__("monitor")
        self._task = self.load_configuration().task
        self._tracker = EpisodeTracker(self._task)
        # Both are slow the first time, and the guard waits for the first report.
        kinematics.get_link_matrices(self._task.arm_mounts)
        get_geometry(self._task)
        self._uses_ground_truth = self.read_parameter(
            "ground_truth",
            False,
            "Judge by the simulator's part poses, not the network's estimate.",
        )
        self._episode = topics.LatestMessage(self, topics.EPISODE, self._update_progress)
        source = topics.GROUND_TRUTH if self._uses_ground_truth else topics.PART_POSES
        self._source = topics.LatestMessage(self, source, self._update_progress)
        self._publisher = topics.PROGRESS.create_publisher(self)
        self._progress = Progress()

    def get_diagnostics(self) -> Diagnostics:
        progress = self._progress
        return None, {
            "tick": progress.tick,
            "reward": sum(progress.totals),
            "ending": progress.ending,
        }

    def _update_progress(self) -> None:
        episode, source, last = self._episode.message, self._source.message, self._progress
        if episode.mode != Mode.RUN or source.time < episode.start:
            return
        if episode.id != last.episode or source.time < last.time:  # a bag may jump back
            self._estimator = SituationEstimator(self._task)
            self._tracker.reset(self._compute_situation(source))
        elif last.ending or source.time == last.time:
            return
        tick = round((source.time - episode.start) / TICK_NS)
        situation = self._compute_situation(source)
        rewards = self._tracker.update_episodes(situation, np.array([tick]))
        self._progress = Progress(
            episode=episode.id,
            tick=tick,
            time=source.time,
            terms=self._tracker.term_names,
            rewards=rewards[0].tolist(),
            totals=self._tracker.totals[0].tolist(),
            phase=classify_phases(self._task, situation).item(),
            ending=str(self._tracker.get_ending() or ""),
        )
        self._publisher.publish(self._progress)

    def _compute_situation(self, source: GroundTruth | PartPoses) -> Situation:
        if self._uses_ground_truth:
            state = read_true_state(source)
            return Situation(self._task, state, protective_stop=source.protective_stop)
        return self._estimator.estimate_situation(source.readings, read_part_poses(source))


if __name__ == "__main__":
    run_node("monitor", MonitorNode)
