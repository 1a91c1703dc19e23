"""Patch tokens from DINOv2, on ONNX Runtime."""

import functools
import threading
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from tagseg.arrays import Floats, Rgb
from tagseg.features.cache import cached
from tagseg.features.weights import SHA256, fetch_weights, named_folder
from tagseg.progress import Progress, silent

PATCH = 14
_GLOBAL_TOKENS = 5
_GRAPH_VERSION = 1

_opening = threading.Lock()
_open: dict[tuple[Path | None, bool, int], "DeepEncoder"] = {}


class DeepEncoder:
    """Safe to call from several threads, which is faster than spreading one image over them."""

    def __init__(self, model: bytes, threads: int) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        # Without this, 8-bit products overflow on x86 processors that lack VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
        self._session: Any = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def tokens(self, rgb: Rgb) -> tuple[Floats, Floats]:
        """The class token (384,) and patch tokens (H / 14, W / 14, 384) of a picture whose sides divide by 14."""
        rows, columns = rgb.shape[0] // PATCH, rgb.shape[1] // PATCH
        patches = rgb.reshape(rows, PATCH, columns, PATCH, 3).swapaxes(1, 2).astype(np.float32, order="C")
        inputs = {
            "patches": patches.reshape(rows * columns, -1),
            "row_mix": _mix(rows),
            "column_mix": _mix(columns),
        }
        tokens = self._session.run(None, inputs)[0][0]
        return tokens[0], tokens[_GLOBAL_TOKENS:].reshape(rows, columns, -1)


def open_deep(
    weights: Path | None = None, progress: Progress = silent, *, int8: bool = True, threads: int = 1
) -> DeepEncoder:
    """The encoder, built on first use and then shared. Raises `WeightsUnavailable`."""
    folder = named_folder(weights)

    def build() -> bytes:
        from safetensors.numpy import load_file

        from tagseg.features.dinov2 import build_model

        return build_model(load_file(fetch_weights(folder, progress)), int8=int8)

    with _opening:
        if (folder, int8, threads) not in _open:
            key = ("dinov2", SHA256, _GRAPH_VERSION, int8, folder)
            model = cached(key, lambda: {"model": np.frombuffer(build(), np.uint8)})["model"]
            _open[folder, int8, threads] = DeepEncoder(model.tobytes(), threads)
        return _open[folder, int8, threads]


@functools.cache
def _mix(count: int) -> Floats:
    """Antialiased bicubic resampling of the 37 trained positions to `count`, as a matrix."""
    identity = Image.fromarray(np.eye(37, dtype=np.float32))
    return np.asarray(identity.resize((37, count), Image.Resampling.BICUBIC))
