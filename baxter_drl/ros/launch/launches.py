"""The things that a user can launch, and their arguments."""

from pathlib import Path

from baxter_drl.config.task import CONDITIONS, LEVELS
from baxter_drl.config.training import FIRST_EVALUATION_SEED, SIMULATORS
from baxter_drl.ros.launch import replay, robot, simulation
from baxter_drl.ros.launch.plan import Argument, Launch, parse_boolean, parse_recording_mode

_CONFIG = Argument("", "A YAML file with the keys to change.", Path)
_LEVEL = Argument("", "loose, standard or tight. Default: the configuration's.", LEVELS)
_POLICY = Argument(
    "pretrained",
    "An ONNX file, a run directory, pretrained, expert, python:MODULE:FACTORY, or external.",
)
_ESTIMATOR = Argument(
    "pretrained", "Our policy file that estimates the parts' poses, if policy is not one."
)
_OUT = Argument("", "Gets evaluations/NAME/. Default: the policy's run directory, or runs/.", Path)
_SEED = Argument(str(FIRST_EVALUATION_SEED), "The seed of the first episode.", int)
_CONDITIONS = {
    name: Argument("false", meaning, parse_boolean) for name, meaning in CONDITIONS.items()
}
_ROUGH = _CONDITIONS["rough"]
_STAND_IN = Argument("false", "Rehearse against a simulated robot, under /sim.", parse_boolean)
_CONNECTION = {
    "master_uri": Argument(
        "", "The robot's ROS 1 master, as http://HOST:11311. Empty for a bridge."
    ),
    "namespace": Argument(
        "", "Of the robot's topics, for a bridge that has one, or a second robot."
    ),
}
_RVIZ = Argument("false", "Open rviz, which needs a ROS 2 installation.", parse_boolean)
_WEB = Argument("false", "Serve a live view for a browser, on loopback.", parse_boolean)
_WINDOWS = {
    "rviz": _RVIZ,
    "web": _WEB,
    "gui": Argument("false", "Open the simulator's own window.", parse_boolean),
}
_RECORD = "Write a bag for each episode: true, false, or full to add the full-size images."

LAUNCHES = {
    "sim_training": Launch(
        simulation.plan_sim_training,
        {
            "out": Argument("", "The run directory. Default: runs/DATE-TIME.", Path),
            "sim": Argument(
                "", "Where the rollouts come from: mujoco (default) or gazebo.", SIMULATORS
            ),
            "from": Argument("", "Start from a policy file, a run directory, or pretrained."),
            "minutes": Argument("", "Train for this long.", float),
            "steps": Argument("", "Train on this many steps, repeatably.", int),
            "level": _LEVEL,
            "seed": Argument("", "The seed of the training.", int),
            "resume": Argument("false", "Continue the run in out, or the newest.", parse_boolean),
            "episodes": Argument("20", "Episodes in Gazebo after the training.", int),
            **_WINDOWS,
            "config": _CONFIG,
        },
    ),
    "sim_policy": Launch(
        simulation.plan_sim_policy,
        {
            "policy": _POLICY,
            "sim": Argument("gazebo", "gazebo or mujoco.", SIMULATORS),
            "level": _LEVEL,
            **_CONDITIONS,
            "episodes": Argument("5", "How many episodes to play.", int),
            "graphs": Argument(
                "",
                "How many play at once, up to 4. Default: one for each core and 10 episodes.",
                int,
            ),
            "seed": _SEED,
            "out": _OUT,
            "realtime": Argument(
                "false", "Let the simulator run free, as a robot does.", parse_boolean
            ),
            "record": Argument("false", _RECORD, parse_recording_mode),
            "video": Argument("true", "Write the first episode to episode.webm.", parse_boolean),
            **_WINDOWS,
            "config": _CONFIG,
        },
    ),
    "real_robot_policy": Launch(
        robot.plan_real_robot_policy,
        {
            **_CONNECTION,
            "policy": _POLICY,
            "estimator": _ESTIMATOR,
            "level": _LEVEL,
            "out": _OUT,
            "speed": Argument("1.0", "Scales the policy's speed: above 0, and at most 1.", float),
            "shadow": Argument("false", "Compute and record, but command nothing.", parse_boolean),
            "stand_in": _STAND_IN,
            "rough": _ROUGH,
            "seed": _SEED,
            "record": Argument("true", _RECORD, parse_recording_mode),
            **_WINDOWS,
            "config": _CONFIG,
        },
    ),
    "teleop": Launch(
        robot.plan_teleop,
        {
            "sim": Argument("", "gazebo (default) or mujoco.", SIMULATORS),
            "real": Argument("false", "Drive the robot.", parse_boolean),
            **_CONNECTION,
            "stand_in": _STAND_IN,
            "policy": Argument("pretrained", "Gives the task, and on a robot the parts' poses."),
            "level": _LEVEL,
            "rough": _ROUGH,
            "episodes": Argument("20", "In simulation, the launch ends after this many.", int),
            "seed": Argument("0", "The seed of the first episode.", int),
            "out": _OUT,
            "record": Argument("true", _RECORD, parse_recording_mode),
            **_WINDOWS,
            "config": _CONFIG,
        },
    ),
    "replay": Launch(
        replay.plan_replay,
        {
            "bag": Argument(
                "", "A bag's directory or file. Empty to wait for ros2 bag play.", Path
            ),
            "policy": Argument("", "Default: the bag's own, or pretrained if it names none."),
            "estimator": _ESTIMATOR,
            "out": Argument("", "Gets replays/NAME/. Default: runs/.", Path),
            "rate": Argument("1.0", "Times real time, or 0 for as fast as possible.", float),
            "start": Argument("0.0", "Seconds into the bag to start at.", float),
            "loop": Argument("false", "Play repeatedly.", parse_boolean),
            "realtime": Argument(
                "false", "ros2 bag play sends Baxter's own topics.", parse_boolean
            ),
            "rviz": _RVIZ,
            "web": _WEB,
            "config": _CONFIG,
        },
    ),
    "monitor": Launch(
        replay.plan_monitor,
        {"namespace": Argument("/sim", "/sim, /replay, or / for the robot."), "web": _WEB},
    ),
}
