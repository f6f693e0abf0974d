"""What every network needs before and after its pass."""

import math
from typing import Any

import cv2
import numpy as np

Layer = tuple[np.ndarray, np.ndarray]  # tokens (rows, columns, width), and a summary (width,) of the whole picture


def start(model: Any) -> Any:
    """A session on one thread."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def resized(image: np.ndarray, height: int, width: int) -> np.ndarray:
    shrinks = height <= image.shape[0] and width <= image.shape[1]
    rgb = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if image.ndim == 2 else image
    return cv2.resize(rgb, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)


def on_grid(tokens: np.ndarray, grid: tuple[int, int]) -> Layer:
    """A transformer's tokens (n, width), each brought to mean 0 and variance 1 in place.

    The last fill the grid. The first is the class token; where there is none, the maximum stands in.
    """
    tokens -= tokens.mean(axis=1, keepdims=True)
    tokens /= np.sqrt(np.einsum("ij,ij->i", tokens, tokens) / tokens.shape[1] + 1e-6)[:, None]
    extra = len(tokens) - math.prod(grid)
    return tokens[extra:].reshape(*grid, -1), tokens[0] if extra else tokens.max(axis=0)
