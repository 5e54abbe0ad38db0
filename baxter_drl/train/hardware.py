"""Which processor the learner uses, and at what precision."""

import torch


def select_device() -> torch.device:
    """Return a CUDA GPU if there is one, and else the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Return whether `device` computes in bfloat16 natively."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    is_allowed = torch.backends.cpu.get_cpu_capability() == "AVX512"  # by ATEN_CPU_CAPABILITY
    return is_allowed and torch.cpu._is_avx512_bf16_supported()


def use_mixed_precision(device: torch.device) -> torch.autocast:
    """Compute in bfloat16 where the hardware has units for it. Emulating it would be slower."""
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))
