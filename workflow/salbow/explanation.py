"""Where in a picture the evidence for an answer lies, found by occlusion (Zeiler and Fergus 2014)."""

import functools
import itertools
import math
import textwrap
from typing import NamedTuple

import cv2
import numpy as np
from matplotlib.figure import Figure

from salbow.cores import in_order
from salbow.features.views import Pixels, viewer
from salbow.model import Model

_WORK = 300  # passes over 300 x 300 pixels that a map may take; descriptors of one block share much of theirs
_FEWEST, _MOST = 3, 9  # windows along each side
_PANELS = 4  # labels that get a map


class Evidence(NamedTuple):
    labels: list[int]  # the answer, likeliest first; where that is no label, the likeliest
    probabilities: np.ndarray  # of each class
    falls: np.ndarray  # (labels, cells, cells): how far each one's log odds fall when a part is hidden


def evidence(model: Model, pixels: Pixels, cores: int | None = None) -> Evidence:
    """The picture is classified again with each window of 2x2 cells hidden. A cell gets the mean of its windows.

    A slow recipe gets fewer, larger cells.
    """
    coder, target = model.coder, model.machine.target
    work = sum((b.size / 300) ** 2 * math.sqrt(len(b.samplers) * len(b.descriptors)) for b in coder.blocks)
    n = min(max(math.isqrt(int(_WORK / work)), _FEWEST), _MOST)
    windows = np.zeros((n * n, n + 1, n + 1), bool)
    for window, (y, x) in zip(windows, itertools.product(range(n), repeat=2), strict=True):
        window[y : y + 2, x : x + 2] = True

    codes = [coder.encode(pixels), *in_order(lambda window: coder.encode(hidden(pixels, window)), windows, cores)]
    scores = model.scores(codes)
    ranked = np.argsort(-scores[0], kind="stable")[: max(target.answers(scores[:1]).sum(), 1)].tolist()
    leads = np.array([lead(model, scores, label) for label in ranked])
    falls = np.tensordot(leads[:, :1] - leads[:, 1:], windows / windows.sum(axis=0), 1)
    return Evidence(ranked, target.probabilities(scores[:1])[0], falls)


def lead(model: Model, scores: np.ndarray, label: int) -> np.ndarray:
    """The log odds of a label, for each row of scores."""
    return scores[:, label] - (0 if model.machine.several else np.logaddexp.reduce(np.delete(scores, label, 1), 1))


def hidden(pixels: Pixels, mask: np.ndarray) -> Pixels:
    """The picture with its mean colour under a boolean mask, which is stretched over it."""

    @functools.cache
    def covered(size: int) -> np.ndarray:
        picture = pixels(size).copy()
        where = cv2.resize(mask.view(np.uint8), picture.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        picture[where > 0] = np.ma.masked_invalid(picture).mean(axis=(0, 1)).filled(0)
        return picture

    return covered


def draw(model: Model, pixels: Pixels, found: Evidence, titles: list[str]) -> Figure:
    """The picture, its saliency if the model uses that, and a map for each label."""
    blocks = model.coder.blocks
    views, maps = viewer(pixels)(blocks[0]), found.falls[:_PANELS]
    salient = any(block.salient or (block.scale != "T0" and block.diffusion == "saliency") for block in blocks)
    (height, width), count = views.picture.shape[:2], 1 + salient + len(maps)
    figure = Figure(figsize=(10 / 3 * count, 0.9 + 3.2 * min(height / width, 1.5)), layout="constrained")
    panels = list(figure.subplots(1, count))
    panels[0].imshow(views.picture)
    if salient:
        panels[1].imshow(views.attention, cmap="gray", vmin=0, vmax=255)
    for axes, falls in zip(panels[1 + salient :], maps, strict=True):
        heat = cv2.resize(falls / (np.abs(falls).max() + 1e-12), (width, height))
        axes.imshow(views.picture.mean(axis=2), cmap="gray", vmin=0, vmax=255)
        axes.imshow(np.sign(heat), cmap="bwr", vmin=-1, vmax=1, alpha=0.65 * np.abs(heat).clip(0, 1))
    for axes, title in zip(panels, ["picture", *["saliency"] * salient, *titles], strict=False):
        drawable = title.encode(errors="replace").decode()
        axes.set_title(textwrap.fill(drawable, 36, max_lines=3), parse_math=False)
        axes.set_axis_off()
    figure.supxlabel("Hiding a red part makes the label less likely; hiding a blue part, more.", fontsize="medium")
    return figure
