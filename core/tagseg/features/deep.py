"""Patch tokens from DINOv2, on ONNX Runtime."""

import functools
import logging
import threading
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from tagseg.arrays import Arrays, Floats, Rgb
from tagseg.cache import kept
from tagseg.features.devices import CPU, Device, best_device, broken
from tagseg.features.weights import SHA256, fetch_weights, named_folder
from tagseg.progress import Progress, silent

log = logging.getLogger(__name__)

PATCH = 14
_GLOBAL_TOKENS = 5
_GRAPH_VERSION = 3

_opening = threading.Lock()
_open: dict[tuple[Path | None, bool, int, Device], "DeepEncoder"] = {}


class DeepEncoder:
    """Safe to call from several threads, which is faster than spreading one image over them."""

    def __init__(self, model: bytes, probe: bytes, threads: int, device: Device) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        # 8-bit products overflow on x86 processors that lack VNNI. The cure slows the others by a third.
        if onnxruntime.InferenceSession(probe, options, providers=[CPU.provider]).run(None, {})[0].any():
            options.add_session_config_entry("session.x64quantprecision", "1")
        # DirectML allows neither memory patterns nor two runs at once, and no GPU gains from the second.
        options.enable_mem_pattern = device == CPU
        self._turn = nullcontext() if device == CPU else threading.Lock()
        self._session: Any = onnxruntime.InferenceSession(
            model, options, providers=[device.provider], enable_fallback=False
        )
        self.device = device
        if device != CPU:
            if device.provider not in self._session.get_providers():
                raise RuntimeError("its libraries could not be loaded")
            if not np.isfinite(self.tokens(np.zeros((2 * PATCH, 2 * PATCH, 3), np.uint8))).all():
                raise RuntimeError("its results are not numbers")

    def tokens(self, rgb: Rgb) -> tuple[Floats, Floats]:
        """Early and final patch tokens, each (H / 14, W / 14, 384). The picture's sides must divide by 14."""
        return self.all_tokens(rgb)[1:]

    def all_tokens(self, rgb: Rgb) -> tuple[Floats, Floats, Floats]:
        """The class token, which speaks for the whole picture, and then `tokens`."""
        rows, columns = rgb.shape[0] // PATCH, rgb.shape[1] // PATCH
        patches = rgb.reshape(rows, PATCH, columns, PATCH, 3).swapaxes(1, 2).astype(np.float32, order="C")
        inputs = {
            "patches": patches.reshape(rows * columns, -1),
            "row_mix": _mix(rows),
            "column_mix": _mix(columns),
        }
        with self._turn:
            outputs = self._session.run(None, inputs)
        final, early = (x[0, _GLOBAL_TOKENS:].reshape(rows, columns, -1) for x in outputs)
        return outputs[0][0, 0], early, final


def open_deep(
    weights: Path | None = None, progress: Progress = silent, *, int8: bool = True, threads: int = 1
) -> DeepEncoder:
    """The encoder, built on first use and then shared. Raises `WeightsUnavailable`.

    A GPU always gets the float32 graph, since it would hand the 8-bit operators back to the CPU.
    """
    folder = named_folder(weights)
    with _opening:
        while (key := (folder, int8, threads, device := best_device())) not in _open:
            model, probe = _graphs(folder, progress, int8=int8 and device == CPU)
            try:
                _open[key] = DeepEncoder(model, probe, threads, device)
            except Exception as error:  # each provider fails in its own way
                if device == CPU:
                    raise
                broken.add(device)
                cause = str(error).partition("\n")[0]
                log.warning(
                    "The encoder can't start on %s (%s), so it uses %s.",
                    device.title,
                    cause,
                    best_device().title,
                )
            else:
                if device != CPU:
                    log.info("The encoder runs on %s.", device.title)
        return _open[key]


def device_in_use() -> Device | None:
    """None until an encoder has been opened."""
    return next((encoder.device for encoder in reversed(_open.copy().values())), None)


def _graphs(folder: Path | None, progress: Progress, *, int8: bool) -> tuple[bytes, bytes]:
    def build() -> Arrays:
        from safetensors.numpy import load_file

        from tagseg.features.dinov2 import build_model, build_probe

        model = build_model(load_file(fetch_weights(folder, progress)), int8=int8)
        return {"model": np.frombuffer(model, np.uint8), "probe": np.frombuffer(build_probe(), np.uint8)}

    graphs = kept(("dinov2", SHA256, _GRAPH_VERSION, int8, folder), build)
    return bytes(graphs["model"]), bytes(graphs["probe"])


@functools.cache
def _mix(count: int) -> Floats:
    """Antialiased bicubic resampling of the 37 trained positions to `count`, as a matrix."""
    identity = Image.fromarray(np.eye(37, dtype=np.float32))
    return np.asarray(identity.resize((37, count), Image.Resampling.BICUBIC))
