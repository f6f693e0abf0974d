"""Where in a picture the evidence for an answer lies."""

import itertools
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from salbow.features.encoder import best
from salbow.features.views import Views, viewer
from salbow.files import atomic
from salbow.model import Model
from salbow.pictures import Source
from salbow.recipe import Frame

_CELLS = 8  # along each side


def evidence(model: Model, views: Callable[[Frame], Views]) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities, and (8, 8): how far the answer's lead over the other classes falls without each part.

    A part is hidden by pooling again without the patches that are centred in it or near it.
    """
    encode = model.coder.prepare(views)
    middles = (np.arange(_CELLS) + 0.5) / _CELLS
    codes = [encode(best(1))]
    for y, x in itertools.product(middles, repeat=2):
        codes.append(encode(lambda centres, _, at=(x, y): np.abs(centres - at).max(axis=1) > 1 / _CELLS))  # type: ignore[misc]
    scores = model.scores(codes)
    leads = scores[:, scores[0].argmax()] - scores.mean(axis=1)
    falls = (leads[0] - leads[1:]).reshape(_CELLS, _CELLS)
    return model.machine.target.probabilities(scores[:1])[0], falls


def draw(model: Model, source: Source, path: Path) -> tuple[str, float]:
    """Draw the picture, its saliency and the evidence side by side. Returns the answer and its probability."""
    chances, falls = evidence(model, views := viewer(source))
    first = views(model.coder.blocks[0])
    label, picture = str(model.classes[chances.argmax()]), first.picture
    height, width = picture.shape[:2]
    figure = Figure(figsize=(10, 0.5 + 3.2 * min(height / width, 1.5)), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    left.imshow(picture)
    middle.imshow(first.attention, cmap="gray", vmin=0, vmax=255)
    right.imshow(picture.mean(axis=2), cmap="gray", vmin=0, vmax=255)
    heat = cv2.resize(falls / (np.abs(falls).max() + 1e-12), (width, height), interpolation=cv2.INTER_CUBIC).clip(-1, 1)
    right.imshow(np.sign(heat), cmap="bwr", vmin=-1, vmax=1, alpha=0.65 * np.abs(heat))
    titles = (f"{label}: {chances.max():.0%}", "saliency", "evidence: red for, blue against")
    for axes, title in zip((left, middle, right), titles, strict=True):
        axes.set_title(title, parse_math=False)
        axes.set_axis_off()
    with atomic(path) as partial:
        figure.savefig(partial, format="png", dpi=100)
    return label, float(chances.max())
