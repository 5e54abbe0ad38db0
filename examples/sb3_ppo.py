"""Trains Stable-Baselines3's PPO on the vector environment, and writes a plain ONNX policy.

python examples/sb3_ppo.py STEPS sb3.onnx
baxter-drl launch sim_policy policy:=sb3.onnx
"""

import sys
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecMonitor

PIXELS = 48
INPUTS = ("left_image", "right_image", "joints")
JOINT_SCALES = np.array([1] * 14 + [1 / 255] * 2, np.float32)  # the grippers run to 255


class Sb3VectorEnv(VecEnv):
    """Stable-Baselines3 has a vector interface of its own."""

    def __init__(self, envs: gymnasium.vector.VectorEnv[Any, Any, Any]) -> None:
        self._envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Any:
        return scale_joints(self._envs.reset(seed=self._seeds[0])[0])

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observations, rewards, terminated, truncated, info = self._envs.step(self._actions)
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": flag} for flag in truncated]
        for index in np.flatnonzero(terminated | truncated):
            infos[index]["terminal_observation"] = scale_joints(info["final_obs"][index])
        return scale_joints(observations), rewards, terminated | truncated, infos

    def close(self) -> None:
        self._envs.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._envs, attr_name)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    set_attr = env_method = None  # type: ignore[assignment]  # PPO calls neither


def scale_joints(observation: dict[str, Any]) -> dict[str, Any]:
    return observation | {"joints": observation["joints"] * JOINT_SCALES}


class DeployedPolicy(torch.nn.Module):
    """From the documented inputs to the mean action, in rad/s and from 0 to 255."""

    def __init__(self, model: PPO) -> None:
        super().__init__()
        self.policy = model.policy

    def forward(self, left: torch.Tensor, right: torch.Tensor, joints: torch.Tensor) -> Any:
        images = [image.permute(0, 3, 1, 2) for image in (left, right)]
        values = *images, joints * torch.from_numpy(JOINT_SCALES)
        observation = dict(zip(INPUTS, values, strict=True))
        actions = self.policy.get_distribution(observation).mode().clamp(-1, 1)
        return torch.cat([actions[:, :14], (actions[:, 14:] + 1) * 127.5], 1)


def main() -> None:
    steps, path = sys.argv[1:]
    envs = gymnasium.make_vec(
        "baxter_drl:BaxterAssembly-v0",
        num_envs=16,
        normalize_actions=True,
        config={"task": {"max_steps": 150, "camera": {"pixels": PIXELS}}},
        autoreset_mode="SameStep",
    )
    env = VecMonitor(Sb3VectorEnv(envs))
    model = PPO("MultiInputPolicy", env, n_steps=64, batch_size=256, n_epochs=4, seed=0, verbose=1)
    model.learn(int(steps))
    image = torch.zeros(1, PIXELS, PIXELS, 3, dtype=torch.uint8)
    arguments = image, image.clone(), torch.zeros(1, 5, 16)
    names: dict[str, Any] = {"input_names": INPUTS, "output_names": ["action"]}
    torch.onnx.export(DeployedPolicy(model).cpu().eval(), arguments, path, dynamo=False, **names)


if __name__ == "__main__":
    main()
