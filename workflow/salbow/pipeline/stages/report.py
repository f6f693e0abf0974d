"""An experiment's report. The artifact holds its numbers; the pages and tables are written beside it."""

import functools
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from salbow.datasets.dataset import Dataset
from salbow.experiment import Experiment
from salbow.hdf5 import attributes
from salbow.pipeline.artifacts import names, opened, read
from salbow.report.mistakes import confusion
from salbow.report.results import Outcome, Result
from salbow.report.writing import write_report

Costs = tuple[float, dict[str, float]]  # an artifact's CPU seconds, and the part for each of its pictures


def run(experiment: Experiment, dataset: Dataset, made: list[list[list[Path]]], folder: Path) -> dict[str, Any]:
    """`made` lists, for each recipe and split, the svm artifact and all that it was made from."""
    costs = functools.cache(_costs)
    results = {
        name: Result([_outcome(dataset, n, paths, costs) for n, paths in enumerate(splits)], dataset.multilabel)
        for name, splits in zip(experiment.recipes, made, strict=True)
    }
    write_report(experiment, dataset, results, folder)
    return {
        "recipes": list(results),
        "by_class": np.array([result.by_class for result in results.values()]),
        **({} if dataset.multilabel else {"confusion": confusion(next(iter(results.values())))}),
    }


def _outcome(dataset: Dataset, split: int, paths: list[Path], costs: Callable[[Path], Costs]) -> Outcome:
    pictures = [picture for picture in dataset.pictures if picture.roles[split] == "test"]
    tested, seconds, test_seconds = {p.digest for p in pictures}, defaultdict[str, float](float), 0.0
    for path in paths:
        total, each = costs(path)
        seconds[path.parts[-3]] += total
        test_seconds += sum(each[digest] for digest in tested & each.keys())
    (svm,) = (path for path in paths if path.parts[-3] == "svm")
    with opened(svm) as file:
        rows = np.searchsorted(file["digests"][()], names([p.digest for p in pictures]))
        scores, chosen = file["scores"][()][rows], attributes(file)
    chosen["shares"] = [read(path)["share"] for path in paths if path.parts[-3] == "selection"]
    return Outcome(pictures, dataset.truth(pictures), scores, chosen, seconds, test_seconds)


def _costs(path: Path) -> Costs:
    with opened(path) as file:
        if "picture_seconds" not in file:
            return attributes(file)["seconds"], {}
        each = zip(file["digests"][()].astype(str).tolist(), file["picture_seconds"][()].tolist(), strict=True)
        return attributes(file)["seconds"], dict(each)
