"""How the figures were made: times, chosen settings, recipes, versions and seeds."""

import contextlib
import platform
from collections import defaultdict
from collections.abc import Iterator
from importlib import metadata
from typing import Any

import numpy as np
import yaml

from salbow.datasets.dataset import Dataset
from salbow.experiment import Experiment
from salbow.recipe import Recipe
from salbow.report.parts import Section, Table, percent
from salbow.report.results import Result

_PACKAGES = "salbow snakemake numpy scipy numba opencv-contrib-python-headless scikit-learn pillow onnxruntime"


def sections(experiment: Experiment, dataset: Dataset, results: dict[str, Result]) -> Iterator[Section]:
    stages = list(dict.fromkeys(stage for result in results.values() for stage in result.outcomes[0].stage_seconds))
    rows = [
        [name, *(f"{np.mean([o.stage_seconds.get(s, 0) for o in result.outcomes]):.1f}" for s in stages)]
        for name, result in results.items()
    ]
    text = f"CPU seconds for {'all folds' if dataset.folded else 'one split'} of {len(dataset.pictures):,} pictures."
    yield Section("Time in each stage", text, Table("times", ["recipe", *stages], rows))

    rows = [
        [
            *(
                name,
                fit.get("fold", number + 1),
                percent(fit.get("test", result.by_split[number])),
                percent(fit["score"]),
            ),
            *(f"{fit['width']:.3g}" if fit["width"] else "", f"{fit['c']:g}"),
            " ".join(f"{share:g}" for share in fit["shares"]),
        ]
        for name, result in results.items()
        for number, outcome in enumerate(result.outcomes)
        for fit in outcome.fits
    ]
    header = ["recipe", "fold" if dataset.folded else "split", "test, %", "validation, %", "A", "C", "share of patches"]
    text = "Chosen on validation pictures, or by holding out training pictures. No test picture took part."
    yield Section("Chosen settings", text, Table("settings", header, rows))

    name, recipe = next(iter(experiment.recipes.items()))
    if recipe.weights != "given":
        yield from _weights(recipe, [fit for outcome in results[name].outcomes for fit in outcome.fits])

    first = recipe.model_dump(mode="json")
    others = {
        other: {key: value for key, value in settings.model_dump(mode="json").items() if value != first[key]}
        for other, settings in experiment.recipes.items()
    }
    versions = ", ".join(_versions())
    yield Section(
        "Recipe, versions and seeds",
        f"Python {platform.python_version()}, {versions}. A benchmark's drawn split is seeded by its number, from 0, "
        "and all else by the recipe's seed or by the picture."
        + " Later recipes list only what differs."
        * (len(others) > 1),
        code=yaml.safe_dump(others | {name: first}, sort_keys=False, default_flow_style=None, allow_unicode=True),
    )


def _weights(recipe: Recipe, fits: list[dict[str, Any]]) -> Iterator[Section]:
    """Channels that share a weight have equal parts of it."""
    groups, blocks, kinds = fits[0]["channels"], recipe.blocks(), defaultdict[str, np.ndarray](lambda: np.zeros(1))
    if len(groups) == 1:
        return
    weights = np.array([fit["weights"] for fit in fits]).T
    for group, shares in zip(groups, weights, strict=True):
        for number, _, name, _ in map(str.split, group):
            block = blocks[int(number) % len(blocks)]  # the same blocks follow for each further three colour channels
            kind = ("network" if block.needs_network else name) + f" at {block.scale}" * (block.scale != "T0")
            kinds[kind] = kinds[kind] + shares / len(group)
    rows = [[kind, percent(s.mean()), percent(s.min()), percent(s.max())] for kind, s in kinds.items()]
    text = "The share of the fused kernel: its mean, least and most over the fits. A larger one was relied on more."
    yield Section("Weight of each kind of channel", text, Table("kinds", ["kind", "weight, %", "least", "most"], rows))

    names = [group[0] if len(group) == 1 else f"block {n}" for n, group in enumerate(groups)]
    rows = [[name, percent(weight)] for name, weight in zip(names, weights[:, 0], strict=True)]
    yield Section("Learned weights", "Of the first fit.", Table("weights", ["channel", "weight, %"], rows))


def _versions() -> Iterator[str]:
    for package in _PACKAGES.split():
        with contextlib.suppress(metadata.PackageNotFoundError):  # a rule's own environment has the libraries alone
            yield f"{package} {metadata.version(package)}"
