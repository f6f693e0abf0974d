"""The DINOv2 vision transformer (Oquab et al. 2023) as an ONNX graph, built from its published weights.

Its dense layers multiply integers: weights are rounded once, with a scale for each output, and activations as they
arrive, with one for each picture.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from safetensors import deserialize

from salbow import defaults

_MEAN, _DEVIATION = np.array(defaults.PIXEL_MEAN), np.array(defaults.PIXEL_DEVIATION)
_LARGEST_WEIGHT = 63  # AVX2 adds two products of a byte and a weight in 16 bits, and would saturate above this
_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


def read_tensors(content: bytes) -> dict[str, np.ndarray]:
    """A safetensors file in float32. A bfloat16, which numpy lacks, is the upper half of one."""
    tensors = {}
    for name, tensor in deserialize(content):
        values = np.frombuffer(tensor["data"], _TYPES[tensor["dtype"]]).reshape(tensor["shape"])
        values = (values.astype(np.uint32) << 16).view(np.float32) if tensor["dtype"] == "BF16" else values
        tensors[name.removeprefix("dinov2.")] = values.astype(np.float32, copy=False)
    return tensors


def graph(config: dict[str, Any], tensors: dict[str, np.ndarray], layers: Sequence[int]) -> onnx.ModelProto:
    """From the patches' "pixels" and "positions" to the tokens after each of `layers`, counted from 1.

    With no `layers`, to those after the final layer norm. The class token is the first.
    """
    if config["model_type"] != "dinov2":
        raise ValueError(config["model_type"])
    nodes: list[str] = []
    constants: dict[str, np.ndarray] = {}

    def node(operation: str, *inputs: str | np.ndarray) -> str:
        names = [i if isinstance(i, str) else f"c{len(nodes)}_{n}" for n, i in enumerate(inputs)]
        constants.update({name: i for name, i in zip(names, inputs, strict=True) if not isinstance(i, str)})
        nodes.append(f"x{len(nodes)} = {operation}({', '.join(names)})")
        return f"x{len(nodes) - 1}"

    def norm(x: str, name: str) -> str:
        operation = f"LayerNormalization<epsilon = {config['layer_norm_eps']:e}>"
        return node(operation, x, tensors[f"{name}.weight"], tensors[f"{name}.bias"])

    def dense(x: str, name: str, gain: np.ndarray | float = 1.0) -> str:
        weight, bias = tensors[f"{name}.weight"], tensors[f"{name}.bias"]
        scale = np.abs(weight).max(axis=1).clip(1e-20) / _LARGEST_WEIGHT
        whole = np.rint(weight / scale[:, None]).astype(np.int8).T
        zero = np.zeros(len(scale), np.int8)
        return node("com.microsoft.DynamicQuantizeMatMul", x, whole, scale * gain, zero, bias * gain)

    # The first layer stays in floats, and absorbs the normalisation of the pixels.
    weight = tensors["embeddings.patch_embeddings.projection.weight"] / _DEVIATION[:, None, None]
    bias = tensors["embeddings.patch_embeddings.projection.bias"] - weight.sum(axis=(2, 3)) @ _MEAN
    x = node("MatMul", "pixels", (weight.reshape(len(bias), -1).T / 255).astype(np.float32))
    x = node("Add", node("Add", x, bias.astype(np.float32)), "positions")
    first = tensors["embeddings.cls_token"] + tensors["embeddings.position_embeddings"][:, :1]
    x = node("Concat<axis = 1>", first, x)

    attention = f"com.microsoft.MultiHeadAttention<num_heads = {config['num_attention_heads']}>"
    after = [x]
    for layer in (f"encoder.layer.{i}" for i in range(max(layers, default=config["num_hidden_layers"]))):
        y = norm(x, f"{layer}.norm1")
        y = node(attention, *(dense(y, f"{layer}.attention.attention.{n}") for n in ("query", "key", "value")))
        y = dense(y, f"{layer}.attention.output.dense", tensors[f"{layer}.layer_scale1.lambda1"])
        x = node("Add", x, y)
        y = node("com.microsoft.Gelu", dense(norm(x, f"{layer}.norm2"), f"{layer}.mlp.fc1"))
        x = node("Add", x, dense(y, f"{layer}.mlp.fc2", tensors[f"{layer}.layer_scale2.lambda1"]))
        after.append(x)

    wanted = [after[n] for n in layers] or [norm(x, "layernorm")]
    outputs, body = ", ".join(f"float[1, M, D] {name}" for name in wanted), "\n".join(nodes)
    model = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["" : 17, "com.microsoft" : 1]> '
        f"dinov2 (float[1, N, P] pixels, float[1, N, D] positions) => ({outputs}) {{ {body} }}"
    )
    model.graph.initializer.extend(onnx.numpy_helper.from_array(v, name) for name, v in constants.items())
    return model
