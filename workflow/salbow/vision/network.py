"""Patch tokens of a pretrained DINOv2 vision transformer (Oquab et al. 2023), run by ONNX Runtime.

The graph is built from the published weights when first needed. Its dense layers multiply integers: weights
are rounded once, with a scale for each output, and activations as they arrive, with one for each picture.
"""

import functools
import json
import math
import threading
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from salbow.defaults import NETWORK
from salbow.errors import SalbowError
from salbow.fingerprints import digest
from salbow.weights import FILES, checked_hash, fetch_weights

_PATCHES = 256
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
_LARGEST_WEIGHT = 63  # AVX2 adds two products of a byte and a weight in 16 bits, and would saturate above this
_LOADING = threading.Lock()


def patch_tokens(image: np.ndarray, network: str | Path = NETWORK, network_hash: str = "") -> np.ndarray:
    """Describe a uint8 (H, W, 3) RGB or (H, W) grey picture as float32 (rows, columns, 768).

    The whole picture is resized, without a crop, to a grid of about 256 patches of 14 px that keeps its
    aspect. Each holds its own token, then the picture's class token, both after the final layer norm.
    `network` is as in `fetch_weights`; a larger DINOv2 gives longer tokens. A call uses one thread.
    """
    with _LOADING:
        session, positions, side = _load(network, network_hash)
    aspect = image.shape[0] / image.shape[1]
    short = max(1, round(math.sqrt(_PATCHES * min(aspect, 1 / aspect))))
    rows, columns = (short, _PATCHES // short) if aspect < 1 else (_PATCHES // short, short)

    shrinks = rows * side <= image.shape[0] and columns * side <= image.shape[1]
    size, interpolation = (columns * side, rows * side), cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    rgb = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if image.ndim == 2 else image
    pixels = cv2.resize(rgb, size, interpolation=interpolation).reshape(rows, side, columns, side, 3)
    inputs = {
        "pixels": pixels.transpose(0, 2, 4, 1, 3).reshape(1, rows * columns, -1).astype(np.float32),
        "positions": _resample(_resample(positions, rows), columns).reshape(1, rows * columns, -1),
    }
    tokens = session.run(None, inputs)[0][0]
    return np.hstack(np.broadcast_arrays(tokens[1:], tokens[:1])).reshape(rows, columns, -1)


def _resample(grid: np.ndarray, length: int) -> np.ndarray:
    """Resize the first axis by bicubic interpolation, and swap it with the second."""
    matrix = cv2.resize(np.eye(len(grid), dtype=np.float32), (len(grid), length), interpolation=cv2.INTER_CUBIC)
    return matrix @ grid.swapaxes(0, 1)


@functools.cache
def _load(network: str | Path, network_hash: str) -> tuple[Any, np.ndarray, int]:
    """The session, the square grid of position embeddings, and a patch's side in pixels."""
    folder = fetch_weights(network)
    files = [(folder / name).read_bytes() for name in FILES]
    checked_hash(network, folder, map(digest, files), network_hash)

    import onnx
    import onnxruntime
    from safetensors import SafetensorError
    from safetensors.numpy import load

    try:
        config, tensors = json.loads(files[0]), load(files[1])
        nodes, constants = _graph(config, tensors)
    except (KeyError, ValueError, SafetensorError) as error:
        raise SalbowError(f"{folder} is damaged, or not a DINOv2 model like {NETWORK}: {error!r}") from error
    model = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["" : 17, "com.microsoft" : 1]> '
        f"dinov2 (float[1, N, P] pixels, float[1, N, D] positions) => (float[1, M, D] tokens) {{ {nodes} }}"
    )
    model.graph.initializer.extend(onnx.numpy_helper.from_array(v, name) for name, v in constants.items())

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    positions = tensors["embeddings.position_embeddings"][0, 1:]
    return (
        session,
        positions.reshape(math.isqrt(len(positions)), -1, positions.shape[1]),
        config["patch_size"],
    )


def _graph(config: dict[str, Any], tensors: dict[str, np.ndarray]) -> tuple[str, dict[str, np.ndarray]]:
    """The transformer's nodes in ONNX's text form, and the constants that they name."""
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
    for layer in (f"encoder.layer.{i}" for i in range(config["num_hidden_layers"])):
        y = norm(x, f"{layer}.norm1")
        y = node(attention, *(dense(y, f"{layer}.attention.attention.{n}") for n in ("query", "key", "value")))
        y = dense(y, f"{layer}.attention.output.dense", tensors[f"{layer}.layer_scale1.lambda1"])
        x = node("Add", x, y)
        y = node("com.microsoft.Gelu", dense(norm(x, f"{layer}.norm2"), f"{layer}.mlp.fc1"))
        x = node("Add", x, dense(y, f"{layer}.mlp.fc2", tensors[f"{layer}.layer_scale2.lambda1"]))
    nodes.append(f"tokens = Identity({norm(x, 'layernorm')})")
    return "\n".join(nodes), constants
