"""DINOv2-small with registers (Oquab et al. 2023; Darcet et al. 2023), written out as an ONNX graph.

Inputs: `patches` (N, 588), each 14 x 14 RGB patch as (row, column, channel) in 0..255, and `row_mix`
(rows, 37) and `column_mix` (columns, 37), which resample the position embedding. Outputs: the final
tokens and those of an early layer, each (1, 5 + N, 384), with the class token and four registers first.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from tagseg.arrays import Floats

_WIDTH, _HEADS, _LAYERS, _POSITIONS = 384, 6, 12, 37
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
_RUNTIME = "com.microsoft"

_EARLY_LAYER = 4

_SPIKY_LAYERS = (0, 4)
"""Their hidden activations hold a few huge values, which would leave 8 bits no room for the rest."""


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(
        self, operator: str, *inputs: str | NDArray[Any], outputs: int = 1, **attributes: Any
    ) -> list[str]:
        names = [f"node{len(self.nodes)}.{index}" for index in range(outputs)]
        self.nodes.append(helper.make_node(operator, [self._name(x) for x in inputs], names, **attributes))
        return names

    def __call__(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        return self.add(operator, *inputs, **attributes)[0]

    def linear(self, x: str, weight: Floats, bias: Floats, *, int8: bool) -> str:
        if not int8:
            return self("Add", self("MatMul", x, weight.T), bias)
        step = np.abs(weight).max(axis=1) / 127 + 1e-12
        levels = np.round(weight.T / step).astype(np.int8)
        return self("DynamicQuantizeMatMul", x, levels, step, "", bias, domain=_RUNTIME)

    def _name(self, value: str | NDArray[Any]) -> str:
        if isinstance(value, str):
            return value
        array = np.ascontiguousarray(value, np.float32 if value.dtype.kind == "f" else None)
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name


def build_model(weights: Mapping[str, Floats], *, int8: bool) -> bytes:
    """The serialised graph. Pixel normalisation and every per-channel scale are folded into the matrices."""
    graph = _Graph()
    x = _embedding(graph, _within(weights, "embeddings."))
    for layer in range(_LAYERS):
        block = _within(weights, f"encoder.layer.{layer}.")
        x = _attention(graph, x, block, int8=int8)
        x = _perceptron(graph, x, block, int8=int8, spiky=layer in _SPIKY_LAYERS)
        if layer == _EARLY_LAYER:
            early = x
    x = graph("LayerNormalization", x, weights["layernorm.weight"], weights["layernorm.bias"], epsilon=1e-6)
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [f"{name}_count", width])
        for name, width in [("patches", 588), ("row_mix", _POSITIONS), ("column_mix", _POSITIONS)]
    ]
    outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in (x, early)]
    return _serialised(graph, inputs, outputs)


def build_probe() -> bytes:
    """A graph with no inputs that gives 0, unless this processor's 8-bit products overflow."""
    graph = _Graph()
    product = graph("MatMulInteger", np.full((8, 64), 255, np.uint8), np.full((64, 64), 127, np.int8))
    error = graph("Sub", product, np.array(255 * 127 * 64, np.int32))
    return _serialised(graph, [], [helper.make_tensor_value_info(error, TensorProto.INT32, None)])


def _serialised(graph: _Graph, inputs: list[ValueInfoProto], outputs: list[ValueInfoProto]) -> bytes:
    model = helper.make_model(
        helper.make_graph(graph.nodes, "dinov2", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=10,
    )
    return bytes(model.SerializeToString())


def _within(weights: Mapping[str, Floats], prefix: str) -> dict[str, Floats]:
    return {name.removeprefix(prefix): value for name, value in weights.items() if name.startswith(prefix)}


def _embedding(graph: _Graph, weights: Mapping[str, Floats]) -> str:
    kernel = weights["patch_embeddings.projection.weight"].transpose(0, 2, 3, 1) / _DEVIATION
    bias = weights["patch_embeddings.projection.bias"] - (kernel * _MEAN).sum(axis=(1, 2, 3))
    patches = graph.linear("patches", kernel.reshape(_WIDTH, -1) / 255, bias, int8=False)
    table = weights["position_embeddings"][0]
    by_row = graph("MatMul", "row_mix", table[1:].reshape(_POSITIONS, -1))
    by_patch = graph("MatMul", "column_mix", graph("Reshape", by_row, np.array([-1, _POSITIONS, _WIDTH])))
    placed = graph("Add", patches, graph("Reshape", by_patch, np.array([1, -1, _WIDTH])))
    return graph("Concat", weights["cls_token"] + table[0], weights["register_tokens"], placed, axis=1)


def _normed_linear(
    graph: _Graph, x: str, block: Mapping[str, Floats], norm: str, *parts: str, int8: bool
) -> str:
    weight, bias = (
        np.concatenate([block[f"{part}.{kind}"] for part in parts]) for kind in ("weight", "bias")
    )
    normed = graph("LayerNormalization", x, np.ones(_WIDTH), epsilon=1e-6)
    return graph.linear(
        normed, weight * block[f"{norm}.weight"], bias + weight @ block[f"{norm}.bias"], int8=int8
    )


def _scaled_linear(
    graph: _Graph, x: str, block: Mapping[str, Floats], part: str, scale: str, *, int8: bool
) -> str:
    gain = block[f"{scale}.lambda1"]
    return graph.linear(x, block[f"{part}.weight"] * gain[:, None], block[f"{part}.bias"] * gain, int8=int8)


def _attention(graph: _Graph, x: str, block: Mapping[str, Floats], *, int8: bool) -> str:
    parts = (f"attention.attention.{part}" for part in ("query", "key", "value"))
    stacked = _normed_linear(graph, x, block, "norm1", *parts, int8=int8)
    query, key, value = graph.add("Split", stacked, outputs=3, axis=2, num_outputs=3)
    mixed = graph("MultiHeadAttention", query, key, value, num_heads=_HEADS, domain=_RUNTIME)
    return graph(
        "Add", x, _scaled_linear(graph, mixed, block, "attention.output.dense", "layer_scale1", int8=int8)
    )


def _perceptron(graph: _Graph, x: str, block: Mapping[str, Floats], *, int8: bool, spiky: bool) -> str:
    hidden = graph("Gelu", _normed_linear(graph, x, block, "norm2", "mlp.fc1", int8=int8))
    return graph(
        "Add", x, _scaled_linear(graph, hidden, block, "mlp.fc2", "layer_scale2", int8=int8 and not spiky)
    )
