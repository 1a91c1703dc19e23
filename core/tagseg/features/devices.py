"""Which processor runs the deep encoder."""

import os
from typing import NamedTuple

from tagseg.errors import BatchError


class Device(NamedTuple):
    provider: str
    """ONNX Runtime's name for it."""
    title: str


CPU = Device("CPUExecutionProvider", "the CPU")
_GPUS = (
    Device("CUDAExecutionProvider", "the GPU (CUDA)"),
    Device("MIGraphXExecutionProvider", "the GPU (MIGraphX)"),
    Device("ROCMExecutionProvider", "the GPU (ROCm)"),
    Device("DmlExecutionProvider", "the GPU (DirectML)"),
)
"""Best first. Only these are asked for: Azure's provider, for one, is for models on a server."""
_CORE_ML = Device("CoreMLExecutionProvider", "the GPU (Core ML)")
"""Every Mac offers it, but it lacks some of the graph's operators and suits fixed shapes."""
_CHOICES = {"auto": _GPUS, "cpu": (), "coreml": (_CORE_ML,)}

broken: set[Device] = set()
"""Those that have failed to start."""


def best_device() -> Device:
    choice = (os.environ.get("TAGSEG_DEVICE") or "auto").strip().lower()
    if choice not in _CHOICES:
        raise BatchError(f'TAGSEG_DEVICE is "{choice}". Set it to auto, cpu or coreml.')
    if choice == "cpu":
        return CPU
    import onnxruntime

    installed = onnxruntime.get_available_providers()
    if choice == "coreml" and _CORE_ML.provider not in installed:
        raise BatchError('TAGSEG_DEVICE is "coreml", which this ONNX Runtime lacks. Set it to auto or cpu.')
    return next((gpu for gpu in _CHOICES[choice] if gpu.provider in installed and gpu not in broken), CPU)


def precision_key() -> tuple[str, ...]:
    """For the cache: a GPU runs the float32 graph, whose features differ a little from the 8-bit one's."""
    return () if best_device() == CPU else ("float32",)
