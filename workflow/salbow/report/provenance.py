"""How the figures were made: times, chosen settings, recipes, versions and seeds."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

import numpy as np
import yaml

from salbow.datasets.dataset import Dataset
from salbow.experiment import Experiment
from salbow.report.parts import Section, Table, percent
from salbow.report.results import Result

_STAGES = (
    "saliency",
    "lambda",
    "diffusion",
    "sift",
    "lsda",
    "codebook",
    "selection",
    "histograms",
    "kernel",
    "svm",
)
_PACKAGES = (
    "salbow",
    "snakemake",
    "numpy",
    "scipy",
    "numba",
    "opencv-contrib-python-headless",
    "scikit-learn",
    "pillow",
)


def sections(experiment: Experiment, dataset: Dataset, results: dict[str, Result]) -> Iterator[Section]:
    stages = [s for s in _STAGES if any(s in result.outcomes[0].stage_seconds for result in results.values())]
    rows = [
        [name, *(f"{np.mean([o.stage_seconds.get(s, 0) for o in result.outcomes]):.1f}" for s in stages)]
        for name, result in results.items()
    ]
    text = f"CPU seconds for one split of {len(dataset.pictures):,} pictures."
    yield Section("Time in each stage", text, Table("times", ["recipe", *stages], rows))

    rows = [
        [
            *(name, str(number + 1), percent(result.by_split[number]), percent(o.chosen["score"])),
            *(f"{o.chosen['width']:.3g}" if o.chosen["width"] else "", f"{o.chosen['c']:g}"),
            " ".join(f"{share:g}" for share in o.chosen["shares"]),
        ]
        for name, result in results.items()
        for number, o in enumerate(result.outcomes)
    ]
    header = ["recipe", "split", "test, %", "validation, %", "A", "C", "share of patches"]
    text = "Chosen on validation pictures, or by holding out training pictures. No test picture took part."
    yield Section("Chosen settings", text, Table("settings", header, rows))

    name, recipe = next(iter(experiment.recipes.items()))
    if recipe.weights != "given":
        chosen = results[name].outcomes[0].chosen
        groups = [group[0] if len(group) == 1 else f"block {group[0].split()[0]}" for group in chosen["channels"]]
        rows = [[group, percent(weight)] for group, weight in zip(groups, chosen["weights"], strict=True)]
        yield Section("Learned weights", "On the first split.", Table("weights", ["channel", "weight, %"], rows))

    first = recipe.model_dump(mode="json")
    others = {
        other: {key: value for key, value in settings.model_dump(mode="json").items() if value != first[key]}
        for other, settings in experiment.recipes.items()
    }
    versions = ", ".join(f"{package} {version(package)}" for package in _PACKAGES)
    yield Section(
        "Recipe, versions and seeds",
        f"Python {platform.python_version()}, {versions}. A drawn split is seeded by its number, from 0, and all "
        "else by the recipe's seed or by the picture." + " Later recipes list only what differs." * (len(others) > 1),
        code=yaml.safe_dump(others | {name: first}, sort_keys=False, default_flow_style=None, allow_unicode=True),
    )
