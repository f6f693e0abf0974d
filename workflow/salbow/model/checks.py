"""That a model's parts fit one another. Compiled kernels check no bounds, and format 1 has no checksum."""

from typing import Any

import numpy as np

from salbow.descriptors import BUILT_IN, descriptor
from salbow.hdf5 import Unsound
from salbow.learning.grids import n_cells
from salbow.learning.machine import Machine
from salbow.learning.novelty import Familiar
from salbow.model.learned import SKETCH, Learned
from salbow.pictures import Levels
from salbow.pictures.stored import MAX_CHANNELS
from salbow.recipe import ORIGIN, Block, Recipe, block_channel

_HUGE, _TINY = 1e18, 1e-12  # far beyond any fitted value, and safe to square in float32
_LOOKS = 56
_STRAY_ZEROS = 16


def require_consistent(
    *,
    format: int,
    recipe: Recipe,
    classes: list[Any],
    fitted: list[dict[str, Any]],
    machine: Machine,
    known: np.ndarray,
    most_strangeness: float,
    levels: Levels,
    learned: Learned | None,
    familiar: Familiar | None,
    code: dict[str, str] | None = None,
) -> None:
    _require(len(levels) <= MAX_CHANNELS and all(-1e39 < low < high < 1e39 for low, high in levels), "levels")
    _require(isinstance(classes, list) and all(isinstance(label, str | int | float) for label in classes), "classes")
    _require(len(set(classes)) == len(classes) == machine.n_classes > 1, "classes")
    _numbers(most_strangeness, (), "most_strangeness")
    _numbers(known, (max(len(known), 1), _LOOKS), "known")
    _require(format == 1 or (format > 1 and learned), "learned")
    if learned:
        _require(learned.digests.dtype == np.uint8 and learned.digests.shape[1:] == (16,), "learned")
        _numbers(learned.sketches, (max(len(learned.digests), 1), SKETCH), "learned")
        _numbers(learned.reach, (), "learned")

    blocks, lengths = recipe.blocks(levels), {}
    _require(len(blocks) == len(fitted), "blocks")
    outside = {name for block in blocks for name in block.descriptors} - BUILT_IN.keys()
    _require((code or {}).keys() == outside and isinstance(code, dict | None), "code")
    for n, (block, arrays) in enumerate(zip(blocks, fitted, strict=True)):
        cell = {name: _cell_length(block, name, arrays) for name in block.descriptors}
        _require(arrays.keys() <= {*block.vocabularies, "selection"}, "blocks")
        _check_selection(block, arrays.get("selection", {}))
        for channel in block.channels:
            empty_word = block.encoding in ("hard", "soft")
            lengths[block_channel(n, channel)] = n_cells(channel.region) * cell[channel.descriptor] + empty_word
    _check_machine(machine, lengths, recipe.kernel)
    if familiar:
        count = max(len(familiar.codes), 1)
        _require(familiar.codes.dtype == np.int8, "familiar")
        _numbers(familiar.codes, (count, machine.basis[familiar.channel].shape[1]), "familiar")
        _numbers(familiar.coefficients, (count, len(classes)), "familiar")
        _numbers(familiar.limit, (), "familiar", least=_TINY)
    if (format, recipe.classifier, recipe.kernel) == (1, "ridge", "linear"):
        for basis in machine.basis.values():  # dense but for whole rows and columns, so other zeros are a lost block
            _require((basis[basis.any(axis=1)][:, basis.any(axis=0)] == 0).sum() < _STRAY_ZEROS, "basis")


def _cell_length(block: Block, name: str, fitted: dict[str, Any]) -> int:
    """How many values a descriptor's vocabulary gives to each cell of a region."""
    width = descriptor(name).width
    if block.encoding == "mean":
        return 0 if block.needs_network else width  # a network's is told by its weights
    if block.encoding == "moments":
        origin = fitted[ORIGIN][name]
        _require(fitted[ORIGIN].keys() == set(block.descriptors), ORIGIN)
        _numbers(origin, (block.n_moments(name), origin.shape[1] if block.needs_network else width), ORIGIN)
        return int(origin.size)
    arrays = fitted[name]
    if block.encoding != "fisher":
        words = arrays["words"]
        width = words.shape[1] if block.needs_network else width
        _numbers(words, (max(len(words), 1), width), name)
        _numbers(arrays["spread"], (), name, least=_TINY)
        return len(words)
    axes, (k,), (n,) = arrays["axes"], arrays["priors"].shape, arrays["offset"].shape
    _require(len(arrays) == 5 and all(array.dtype == np.float32 for array in arrays.values()), name)
    _numbers(axes, (len(axes) if block.needs_network else width, n), name)
    _numbers(arrays["offset"], (n,), name)
    _numbers(arrays["means"], (k, n + 2), name)
    _numbers(arrays["deviations"], (k, n + 2), name, least=_TINY)
    _numbers(arrays["priors"], (k,), name, least=_TINY)
    products = axes.T.astype(float) @ axes
    orthogonal = products[0, 0] > 0 and np.allclose(products / products[0, 0], np.eye(n), atol=1e-3)
    _require(orthogonal and abs(arrays["priors"].sum() - 1) < 1e-3, name)
    return 2 * k * (n + 2)


def _check_selection(block: Block, arrays: dict[str, Any]) -> None:
    _require("words" not in arrays, "selection")
    if block.selection != "all":
        _require(0 < float(arrays["share"]) <= 1, "selection")
    if block.selection in ("lsda", "spread"):
        components = arrays["components"]
        _numbers(components, (len(components), descriptor(block.descriptors[0]).width), "selection")
        _require(components.any(), "selection")


def _check_machine(machine: Machine, lengths: dict[str, int], kernel: str) -> None:
    k, chi2 = machine.n_classes, kernel == "chi2"
    _require(type(k) is int and type(machine.pairwise) is type(machine.several) is bool, "machine")
    _require(sorted(c for group in machine.groups for c in group) == sorted(machine.basis) == sorted(lengths), "basis")
    outputs = k * (k - 1) // 2 if machine.pairwise else k
    _numbers(machine.bias, (outputs,), "bias")
    _numbers(machine.weights, (len(machine.groups),), "weights", least=0)
    _numbers(machine.width, (), "width", least=_TINY * chi2)
    _require(bool(machine.width) == chi2 and machine.weights.any() and all(machine.groups), "machine")
    for name, value in (("sharpness", machine.sharpness), ("offsets", machine.offsets)):
        _numbers(value, (k,) if np.ndim(value) else (), name, least=0 if name == "sharpness" else -_HUGE)
    rows = max(len(machine.coefficients), 1) if chi2 else outputs
    _numbers(machine.coefficients, (rows, outputs) if chi2 else (0,), "coefficients")
    for channel, basis in machine.basis.items():
        _numbers(basis, (rows, lengths[channel] or basis.shape[1]), "basis")
        if chi2:
            _require(basis.dtype == np.uint16 and (basis.max(axis=1) == 65535).all(), "basis")


def _numbers(value: Any, shape: tuple[int, ...], part: str, least: float = -_HUGE) -> None:
    _require(isinstance(value, np.ndarray | np.number | float | int) and np.shape(value) == shape, part)
    _require(not np.size(value) or (least <= float(np.min(value)) and float(np.max(value)) < _HUGE), part)


def _require(holds: Any, part: str) -> None:
    if not holds:
        raise Unsound(f"in '{part}'")
