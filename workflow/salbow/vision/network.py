"""A picture's tokens in a pretrained network, run by ONNX Runtime. A call uses one thread."""

import functools
import json
import math
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from salbow.defaults import NETWORK, PIXEL_DEVIATION, PIXEL_MEAN
from salbow.errors import SalbowError
from salbow.fingerprints import digest
from salbow.vision.runtime import Layer, on_grid, resized, start
from salbow.weights import FILES, ONNX, checked_hash, fetch_weights, files_of

_PATCHES = 256  # of `patch_tokens`
_LARGEST = 896  # pixels along a side: attention's time grows as the fourth power of this
_LOADING = threading.Lock()


def patch_tokens(image: np.ndarray, network: str | Path = NETWORK, network_hash: str = "") -> np.ndarray:
    """Describe a uint8 (H, W, 3) RGB or (H, W) grey picture as float32 (rows, columns, 768).

    The whole picture is resized, without a crop, to a grid of about 256 patches of 14 px that keeps its
    aspect. Each holds its own token, then the picture's class token, both after the final layer norm.
    `network` is as in `fetch_weights`; a larger DINOv2 gives longer tokens.
    """
    with _LOADING:
        run = _dinov2(network, network_hash, ())
    (tokens,), grid = run(image, lambda _: _PATCHES)
    return np.hstack(np.broadcast_arrays(tokens[1:], tokens[:1])).reshape(*grid, -1)


def layer_tokens(
    image: np.ndarray,
    descriptors: Sequence[str],
    size: int,
    network: str | Path = NETWORK,
    network_hash: str = "",
    outputs: tuple[str, ...] | None = None,
    pixel_mean: Sequence[float] = PIXEL_MEAN,
    pixel_deviation: Sequence[float] = PIXEL_DEVIATION,
) -> dict[str, Layer]:
    """The tokens and the summary of each layer that `descriptors` name, as "layer-6", from one pass.

    The picture is resized to about `size` squared pixels. The last three arguments are for an ONNX file, whose layers
    are its outputs.
    """
    numbers, size = tuple(int(name.removeprefix("layer-")) for name in descriptors), min(size, _LARGEST)
    if Path(network).suffix == ONNX and not Path(network).is_dir():
        with _LOADING:
            exported = _exported(network, network_hash, outputs, numbers)
        return dict(zip(descriptors, exported.layers(image, size, pixel_mean, pixel_deviation), strict=True))
    with _LOADING:
        run = _dinov2(network, network_hash, numbers)
    layers, grid = run(image, lambda side: round(size / side) ** 2)
    return {name: on_grid(tokens, grid) for name, tokens in zip(descriptors, layers, strict=True)}


def _contents(network: str | Path, network_hash: str) -> tuple[Path, dict[str, bytes]]:
    place = fetch_weights(network)
    files = {file.name: file.read_bytes() for file in files_of(place)}
    checked_hash(network, place, map(digest, files.values()), network_hash)
    return place, files


@functools.cache
def _exported(network: str | Path, network_hash: str, outputs: tuple[str, ...] | None, layers: tuple[int, ...]) -> Any:
    from salbow.vision.exported import Exported

    return Exported(*_contents(network, network_hash), outputs, layers)


@functools.cache
def _dinov2(network: str | Path, network_hash: str, layers: tuple[int, ...]) -> Callable[..., Any]:
    """A function of a picture, and of the number of patches by their side. It returns the outputs and their grid."""
    from safetensors import SafetensorError

    from salbow.vision import dinov2

    folder, files = _contents(network, network_hash)
    try:
        config, tensors = json.loads(files[FILES[0]]), dinov2.read_tensors(files[FILES[1]])
        depth, side = config["num_hidden_layers"], config["patch_size"]
        model = dinov2.graph(config, tensors, [min(n, depth) for n in layers])
    except (KeyError, ValueError, SafetensorError) as error:
        raise SalbowError(f"{folder} is damaged, or not a DINOv2 model like {NETWORK}: {error!r}") from error
    if max(layers, default=0) > depth:
        raise SalbowError(f"{network} has {depth} layers, so there is no layer-{max(layers)}. Change 'descriptors'.")
    session, square = start(model), tensors["embeddings.position_embeddings"][0, 1:]
    square = square.reshape(math.isqrt(len(square)), -1, square.shape[1])
    positions = functools.lru_cache(16)(lambda rows, columns: _resample(_resample(square, rows), columns))

    def run(image: np.ndarray, patches: Callable[[int], int]) -> tuple[list[np.ndarray], tuple[int, int]]:
        aspect, count = image.shape[0] / image.shape[1], patches(side)
        short = max(1, round(math.sqrt(count * min(aspect, 1 / aspect))))
        rows, columns = (short, count // short) if aspect < 1 else (count // short, short)
        pixels = resized(image, rows * side, columns * side).reshape(rows, side, columns, side, 3)
        inputs = {
            "pixels": pixels.transpose(0, 2, 4, 1, 3).reshape(1, rows * columns, -1).astype(np.float32),
            "positions": positions(rows, columns).reshape(1, rows * columns, -1),
        }
        return [output[0] for output in session.run(None, inputs)], (rows, columns)

    return run


def _resample(grid: np.ndarray, length: int) -> np.ndarray:
    """Resize the first axis by bicubic interpolation, and swap it with the second."""
    matrix = cv2.resize(np.eye(len(grid), dtype=np.float32), (len(grid), length), interpolation=cv2.INTER_CUBIC)
    return matrix @ grid.swapaxes(0, 1)
