"""The described patches of a picture: all of them, or a sample to learn a vocabulary from."""

import numpy as np

from salbow.descriptors import LAYERS, descriptor
from salbow.errors import SalbowError
from salbow.recipe import Encoding, Sampling
from salbow.vision import samplers
from salbow.vision.samplers import Level

Patches = dict[str, np.ndarray]  # "centres" (n, 2) as shares of the width and height, and each descriptor (n, d)


def summary_of(name: str) -> str:
    """Under this key, `extract` gives a layer's one vector for the whole picture, such as its class token."""
    return f"{name} summary"


def extract(picture: np.ndarray, sampler: str, settings: Encoding) -> Patches:
    if descriptor(settings.descriptors[0]).grid:
        patches, summaries = _grid(picture, settings)
        return patches | summaries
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
    if descriptor(settings.descriptors[0]).grid:
        patches, _ = _grid(picture, settings)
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


def padded(samples: list[Patches], count: int) -> Patches:
    """Several pictures' samples as arrays (pictures, `count`, values), of which each fills its first "counts"."""
    counts = np.array([min(len(patches["centres"]), count) for patches in samples])
    arrays = {name: np.zeros((len(samples), count, x.shape[1]), x.dtype) for name, x in samples[0].items()}
    for row, patches in enumerate(samples):
        for name, values in patches.items():
            arrays[name][row, : counts[row]] = values[:count]
    return {"counts": counts, **arrays}


def take(patches: Patches, rows: np.ndarray) -> Patches:
    return {name: values.take(rows, axis=0) for name, values in patches.items()}


def _grid(picture: np.ndarray, settings: Sampling) -> tuple[Patches, Patches]:
    """The patches, and any summaries."""
    first = settings.descriptors[0]
    found = descriptor(first)(picture, settings)
    grids = {name: grid for name, (grid, _) in found.items()} if first in LAYERS else {first: found}
    summaries = {summary_of(name): found[name][1] for name in grids if name in LAYERS}
    rows, columns, _ = grids[first].shape
    centres = (np.indices((rows, columns)).reshape(2, -1).T[:, ::-1] + 0.5) / (columns, rows)
    patches = {name: grid.reshape(rows * columns, -1) for name, grid in grids.items()}
    return {"centres": centres.astype(np.float32), **patches}, summaries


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
    level, patches = level._replace(shared={}), {"centres": level.centres}
    for name in settings.descriptors:
        measure = descriptor(name)
        patches[name] = values = np.asarray(measure(level, settings))
        if values.shape != (shape := (len(level.corners), measure.width)) and (values.size or shape[0]):
            raise SalbowError(f"The descriptor '{name}' gave an array of {values.shape}, and not of {shape}.")
        if values.dtype != np.uint8:
            patches[name] = values.astype(np.float32, copy=False).reshape(shape)
    return patches


def _merge(parts: list[Patches]) -> Patches:
    return parts[0] if len(parts) == 1 else {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
