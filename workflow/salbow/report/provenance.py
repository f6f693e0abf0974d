"""How the figures were made: times, chosen settings, recipes, versions and seeds."""

import contextlib
import platform
from collections.abc import Iterator
from importlib import metadata

import numpy as np
import yaml

from salbow.datasets.dataset import Dataset
from salbow.experiment import Experiment
from salbow.report.parts import Section, Table, percent
from salbow.report.results import Result

_PACKAGES = "salbow snakemake numpy scipy numba opencv-contrib-python-headless scikit-learn pillow"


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
            *(name, str(number + fold + 1), percent(fit.get("test", result.by_split[number])), percent(fit["score"])),
            *(f"{fit['width']:.3g}" if fit["width"] else "", f"{fit['c']:g}"),
            " ".join(f"{share:g}" for share in fit["shares"]),
        ]
        for name, result in results.items()
        for number, outcome in enumerate(result.outcomes)
        for fold, fit in enumerate(outcome.fits)
    ]
    header = ["recipe", "fold" if dataset.folded else "split", "test, %", "validation, %", "A", "C", "share of patches"]
    text = "Chosen on validation pictures, or by holding out training pictures. No test picture took part."
    yield Section("Chosen settings", text, Table("settings", header, rows))

    name, recipe = next(iter(experiment.recipes.items()))
    if recipe.weights != "given":
        chosen = results[name].outcomes[0].fits[0]
        groups = [group[0] if len(group) == 1 else f"block {n}" for n, group in enumerate(chosen["channels"])]
        rows = [[group, percent(weight)] for group, weight in zip(groups, chosen["weights"], strict=True)]
        yield Section("Learned weights", "Of the first fit.", Table("weights", ["channel", "weight, %"], rows))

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


def _versions() -> Iterator[str]:
    for package in _PACKAGES.split():
        with contextlib.suppress(metadata.PackageNotFoundError):  # a rule's own environment has the libraries alone
            yield f"{package} {metadata.version(package)}"
