"""Writes a LeRobot ACT checkpoint as a plain ONNX policy. Run it in LeRobot's own environment.

python examples/act_to_onnx.py outputs/act/checkpoints/last/pretrained_model act.onnx
"""

import sys
from typing import Any

import torch
from lerobot.policies.act.modeling_act import ACTPolicy
from lerobot.policies.factory import make_pre_post_processors


class DeployedPolicy(torch.nn.Module):
    """From the documented inputs to a chunk of actions, with the normalisation inside."""

    def __init__(self, checkpoint: str) -> None:
        super().__init__()
        self.policy = ACTPolicy.from_pretrained(checkpoint).cpu()
        self.preprocess, self.postprocess = make_pre_post_processors(
            self.policy.config,
            pretrained_path=checkpoint,
            preprocessor_overrides={"device_processor": {"device": "cpu"}},
        )

    def forward(self, left: torch.Tensor, right: torch.Tensor, joints: torch.Tensor) -> Any:
        batch = {
            "observation.images.left": left.permute(0, 3, 1, 2) / 255,
            "observation.images.right": right.permute(0, 3, 1, 2) / 255,
            "observation.state": joints[:, -1],
        }
        chunk = self.policy.predict_action_chunk(self.preprocess(batch))
        return self.postprocess(chunk[:, : self.policy.config.n_action_steps])


def main() -> None:
    checkpoint, path = sys.argv[1:]
    model = DeployedPolicy(checkpoint).eval()
    _, height, width = model.policy.config.input_features["observation.images.left"].shape
    image = torch.zeros(1, height, width, 3, dtype=torch.uint8)
    torch.onnx.export(
        model,
        (image, image.clone(), torch.zeros(1, 5, 16)),
        path,
        input_names=["left_image", "right_image", "joints"],
        output_names=["action"],
        dynamo=False,
    )


if __name__ == "__main__":
    main()
