"""What this machine can run a model on."""

import torch

OutOfMemory = torch.OutOfMemoryError


def device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def has_bfloat16() -> bool:
    """bfloat16 has float32's range. float16 does not, and T5 overflows in it, so it is never used."""
    return device() == "cuda" and bool(torch.cuda.is_bf16_supported(including_emulation=False))


def describe() -> str:
    if device() == "cuda":
        return f"{', '.join(map(torch.cuda.get_device_name, range(torch.cuda.device_count())))}."
    if device() == "mps":
        return "Apple's MPS."
    return f"None{'' if torch.version.cuda else ' (this build of torch has no CUDA)'}, so models run on the CPU."
