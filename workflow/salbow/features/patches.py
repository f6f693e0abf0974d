"""The described patches of a picture: all of them, or a sample to learn a vocabulary from."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from salbow.vision import network, samplers
from salbow.vision.descriptors import describe, join
from salbow.vision.samplers import Level

if TYPE_CHECKING:
    from salbow.recipe import Encoding, Sampling

Patches = dict[str, np.ndarray]  # "centres" (n, 2) as shares of the width and height, and each descriptor (n, d)


def extract(picture: np.ndarray, sampler: str, settings: Encoding) -> Patches:
    if "tokens" in settings.descriptors:
        return _tokens(picture, settings)
    parts = []
    for number, level in enumerate(_levels(picture, sampler, settings)):
        parts.append(_described(level, settings))
        if settings.selection != "all":  # tiles of 2x2 grid points
            x, y = (level.corners // (2 * settings.step)).T
            parts[-1]["tiles"] = (number * 4096 + y) * 4096 + x
    return _merge(parts)


def sample(picture: np.ndarray, settings: Sampling, count: int, seed: int) -> Patches:
    """About `count` random patches, shared between the samplers.

    Levels are drawn in proportion to their patches and used up one by one, so that most need no filtering.
    """
    if "tokens" in settings.descriptors:
        patches = _tokens(picture, settings)
        return take(patches, np.random.default_rng(seed).permutation(len(patches["centres"]))[:count])
    random, parts = np.random.default_rng(seed), []
    for sampler in settings.samplers:
        levels, wanted = _levels(picture, sampler, settings), -(-count // len(settings.samplers))
        sizes = np.array([len(level.corners) for level in levels])
        for i in np.argsort(random.exponential(size=len(sizes)) / (sizes + 1e-9)):
            if wanted:
                chosen = random.choice(sizes[i], min(wanted, sizes[i]), replace=False)
                parts.append(_described(levels[i]._replace(corners=levels[i].corners[chosen]), settings))
                wanted -= len(chosen)
    return _merge(parts)


def take(patches: Patches, rows: np.ndarray) -> Patches:
    return {name: values.take(rows, axis=0) for name, values in patches.items()}


def _tokens(picture: np.ndarray, settings: Sampling) -> Patches:
    tokens = network.patch_tokens(picture, settings.network)
    rows, columns, depth = tokens.shape
    centres = (np.indices((rows, columns)).reshape(2, -1).T[:, ::-1] + 0.5) / (columns, rows)
    return {"centres": centres.astype(np.float32), "tokens": tokens.reshape(-1, depth)}


def _levels(picture: np.ndarray, sampler: str, settings: Sampling) -> list[Level]:
    if sampler == "harris-laplace":
        levels = samplers.harris_laplace(picture)
    else:
        copies = [(samplers.zoomed(picture, zoom), settings.bin_size, settings.step) for zoom in settings.zooms]
        if sampler == "dense":
            levels = [samplers.grid(*copy) for copy in copies]
        else:
            levels = [level for copy in copies for level in samplers.dense_interest_points(*copy)]
    return [samplers.textured(level, settings.min_contrast) for level in levels]


def _described(level: Level, settings: Sampling) -> Patches:
    return {"centres": level.centres, **describe(level, settings.descriptors, settings.fade)}


def _merge(parts: list[Patches]) -> Patches:
    return {name: join([part[name] for part in parts]) for name in parts[0]}
