"""Any image network in an ONNX file. Its graph tells how pictures go in, and its outputs' shapes what they hold."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx

from salbow.errors import SalbowError
from salbow.vision.runtime import Layer, on_grid, resized, start

_STRIDE = 32  # a free side is a multiple of this, which suits most networks
_FINEST = 32  # tokens along a side of the grid that all layers are brought to


class Exported:
    def __init__(
        self, path: Path, files: dict[str, bytes], outputs: Sequence[str] | None, layers: Sequence[int]
    ) -> None:
        """`files` are the contents of the graph and of the weights beside it. `layers` count `outputs` from 1."""
        self.path = path
        with self._explained():
            model = onnx.load_from_string(files[path.name])
            graph, names = model.graph, list(outputs or (output.name for output in model.graph.output))
            places = {e.value for t in graph.initializer for e in t.external_data if e.key == "location"}
            if places - files.keys():
                raise ValueError(f"its weights are in {min(places)}; they must be inside it, or in {path.name}.data")
            onnx.load_external_data_for_model(model, str(path.resolve().parent))
            if unknown := set(names) - {name for node in graph.node for name in node.output}:
                raise ValueError(f"it has no tensor '{min(unknown)}'. Change 'outputs'")
            if max(layers) > len(names):
                raise ValueError(f"it has no layer-{max(layers)}, as its outputs are {names}. Change 'descriptors'")
            self._names = [names[n - 1] for n in layers]
            del graph.output[:]
            graph.output.extend(onnx.ValueInfoProto(name=name) for name in self._names)
            self._session = start(model)

            given, *others = self._session.get_inputs()
            shape: list[Any] = given.shape if len(given.shape) == 4 and not others else [0] * 4
            self._last = shape[1] not in (1, 3) and shape[3] in (1, 3)
            self._planes, *self._sides = (shape[3], *shape[1:3]) if self._last else shape[1:]
            if isinstance(self._planes, int) and self._planes not in (1, 3):
                raise ValueError("it must take one input: a batch of pictures with 1 or 3 channels")
            kind = next(i.type.tensor_type.elem_type for i in graph.input if i.name == given.name)
            self._input, self._type = given.name, onnx.helper.tensor_dtype_to_np_dtype(kind)
            self._batch = shape[0] if isinstance(shape[0], int) else 1

    def layers(self, image: np.ndarray, size: int, mean: Sequence[float], deviation: Sequence[float]) -> list[Layer]:
        """On one grid, by the nearest token, which keeps their mean and deviation. Integers go in as they are."""
        height, width = (n if isinstance(n, int) else _STRIDE * round(size / _STRIDE) for n in self._sides)
        pixels = resized(image, height, width)
        if self._planes == 1:
            pixels, mean, deviation = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[..., None], mean[:1], deviation[:1]
        if self._type.kind == "f":
            pixels = (pixels / np.float32(255) - np.array(mean, np.float32)) / np.array(deviation, np.float32)
        batch = np.stack([pixels if self._last else pixels.transpose(2, 0, 1)] * self._batch).astype(self._type)
        with self._explained():
            outputs = self._session.run(self._names, {self._input: batch})
            layers = [_layer(np.array(output[0], np.float32), height / width) for output in outputs]
        finest = np.max([grid.shape[:2] for grid, _ in layers], axis=0).clip(max=_FINEST)
        y, x = ((np.arange(n) + 0.5) / n for n in finest)
        return [(grid[np.ix_((y * len(grid)).astype(int), (x * grid.shape[1]).astype(int))], s) for grid, s in layers]

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # ONNX Runtime's errors have no common class
            raise SalbowError(f"{self.path} cannot be used as a network: {str(error).rstrip('.')}.") from error


def _layer(values: np.ndarray, aspect: float) -> Layer:
    """One picture's output. The two axes of a grid are those that have the input's aspect."""
    if values.ndim not in (1, 2, 3) or not np.isfinite(values).all():
        raise ValueError(f"an output of shape {(1, *values.shape)} is no vector, tokens or grid of finite numbers")
    if values.ndim == 2:
        rows = max(int(math.sqrt(len(values) * aspect)), 1)
        return on_grid(values, (rows, min(round(rows / aspect), len(values) // rows)))
    if values.ndim == 1:
        return values[None, None], values
    first, last = np.abs(np.diff(np.log(values.shape)) + math.log(aspect))
    grid = values if first < last else values.transpose(1, 2, 0)
    return grid, grid.max(axis=(0, 1))
