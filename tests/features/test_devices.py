"""There is no GPU here, so ONNX Runtime's providers are stood in for."""

import logging
from types import SimpleNamespace

import numpy as np
import onnxruntime
import pytest

from tagseg.errors import BatchError
from tagseg.features import deep, devices, open_encoder

CPU, CUDA, AZURE = (f"{name}ExecutionProvider" for name in ("CPU", "CUDA", "Azure"))


@pytest.fixture
def runtime(monkeypatch, caplog):
    runtime = SimpleNamespace(installed=[AZURE, CUDA, CPU], fault=None, graphs=[])

    class Session:
        def __init__(self, model, options, providers, **more):
            self.fault = runtime.fault if providers != [CPU] else None
            self.get_providers = lambda: [CPU] if self.fault == "ignored" else providers
            if self.fault == "refused":
                raise RuntimeError("no driver")
            if model != b"probe":
                runtime.graphs.append((*providers, model))

        def run(self, names, inputs):
            return [np.full((1, 9, 384), np.nan if self.fault == "garbage" else 0)] * 2

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: runtime.installed)
    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    monkeypatch.setattr(deep, "_graphs", lambda *_, int8: (b"int8" if int8 else b"float32", b"probe"))
    monkeypatch.setattr(deep, "_open", {})
    monkeypatch.delenv("TAGSEG_DEVICE", raising=False)
    caplog.set_level(logging.INFO, "tagseg")
    yield runtime
    devices.broken.clear()


@pytest.mark.parametrize("name", ["CUDA", "Dml", "CoreML", "ROCM", "MIGraphX"])
def test_a_gpu_gets_the_float_graph_and_is_named_once(runtime, caplog, monkeypatch, name):
    if name == "CoreML":
        monkeypatch.setenv("TAGSEG_DEVICE", "coreml")
    runtime.installed = [AZURE, CPU, f"{name}ExecutionProvider"]
    assert deep.open_deep() is deep.open_deep()
    assert runtime.graphs == [(f"{name}ExecutionProvider", b"float32")]
    assert caplog.messages == [f"The encoder runs on {deep.device_in_use().title}."]


def test_core_ml_cannot_be_chosen_where_it_is_missing(runtime, monkeypatch):
    monkeypatch.setenv("TAGSEG_DEVICE", "coreml")
    with pytest.raises(BatchError, match="this ONNX Runtime lacks"):
        deep.open_deep()


def test_azure_and_core_ml_are_not_used_unasked(runtime, caplog):
    runtime.installed = ["CoreMLExecutionProvider", AZURE, CPU]
    deep.open_deep()
    assert (runtime.graphs, caplog.messages) == ([(CPU, b"int8")], [])


@pytest.mark.parametrize("fault", ["refused", "ignored", "garbage"])
def test_a_gpu_that_fails_gives_way_to_the_cpu(runtime, caplog, fault):
    runtime.fault = fault
    assert "float32" not in open_encoder("deep").key
    assert deep.open_deep().device == devices.CPU
    assert runtime.graphs[-1] == (CPU, b"int8")
    [message] = caplog.messages
    assert message.endswith("so it uses the CPU.")


def test_the_cpu_can_be_chosen_and_has_cache_entries_of_its_own(runtime, monkeypatch):
    on_gpu = open_encoder("deep").key
    monkeypatch.setenv("TAGSEG_DEVICE", "cpu")
    assert open_encoder("deep").key != on_gpu
    assert runtime.graphs == [(CUDA, b"float32"), (CPU, b"int8")]
