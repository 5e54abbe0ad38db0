"""Say what is wrong with the robot, the connection to it or the policy. It only reads."""

import argparse
from pathlib import Path

from baxter_drl.cli.launch import require_ros
from baxter_drl.cli.robot import add_connection_arguments
from baxter_drl.config.loading import load_config
from baxter_drl.config.task import LEVELS
from baxter_drl.config.workcell import find_workcell_files
from baxter_drl.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    parser.add_argument("--policy", default="pretrained", metavar="FILE|pretrained")
    parser.add_argument("--config", type=Path, metavar="FILE", help="YAML with the keys to change")
    parser.add_argument(
        "--level", type=str.lower, choices=LEVELS, help="default: the configuration's"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="gets checks/NAME/ (default: runs)")
    add_connection_arguments(parser)


def run_command(arguments: argparse.Namespace) -> None:
    """Run the command."""
    require_ros()
    from baxter_drl.calibration.checklist import Finding, check_robot_state
    from baxter_drl.evaluation.run_directory import RUNS, create_timestamped_directory
    from baxter_drl.policy.runtime import Policy
    from baxter_drl.ros.clients.inspector import Inspector
    from baxter_drl.ros.common.base import create_client_node
    from baxter_drl.ros.launch.commissioning import connect_to_robot
    from baxter_drl.ros.launch.isolation import is_isolated
    from baxter_drl.sim.comparison import render_comparison
    from baxter_drl.task.camera import compute_mount_rotations

    findings = []
    namespace, is_stand_in = arguments.namespace, is_isolated(arguments.namespace)
    files = find_workcell_files(arguments.config, False, "/" if is_stand_in else namespace)
    if not is_stand_in:
        try:
            files = find_workcell_files(arguments.config, True, namespace)
            findings.append(Finding("workcell", f"measured in {files[0]}"))
        except UserError as error:
            findings.append(Finding("workcell", problem=str(error), is_deferred=not files))
    trained = task = load_config(files, level=arguments.level).task
    try:
        policy = Policy(arguments.policy, files, arguments.level)
        trained = policy.task
        task = policy.configure_for_robot(files, arguments.level).task
        findings.append(Finding("policy", str(policy.path)))
    except UserError as error:
        findings.append(Finding("policy", problem=str(error)))
    with (
        connect_to_robot(namespace, arguments.master_uri) as robot,
        create_client_node("check", namespace) as node,
    ):
        inspector = Inspector(node)
        findings += inspector.check_topics(bool(arguments.master_uri) and not robot.is_launched)
        findings += check_robot_state(task, inspector.readings)
        view_findings, views = inspector.check_views(
            trained.camera, compute_mount_rotations(trained, task)
        )
        findings += view_findings
        if not inspector.has_guard():
            findings = [finding.defer_preparation() for finding in findings]
    print(*findings, sep="\n", flush=True)
    if views is not None:
        path = (
            create_timestamped_directory((arguments.out or RUNS).expanduser() / "checks")
            / "views.png"
        )
        path.write_bytes(render_comparison(trained, inspector.readings.get_frame(), views))
        print(f"The policy's images, beside the simulator's at the same pose: {path}")
    if problem_count := sum(finding.verdict == "WRONG" for finding in findings):
        raise UserError(
            f"{problem_count} of {len(findings)} checks failed: each line names its remedy"
        )
