"""How well `strangeness` tells a class that training left out: python -m benchmarks.novelty RESULTS

It reads the codes that benchmarks.fields stored there for `default`. Each class is left out in turn, and its pictures
are set against those of the other classes in the first fold.
"""

import csv
import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.fields import SETS
from benchmarks.measure import header, row
from salbow import hdf5
from salbow.fingerprints import digest
from salbow.learning.novelty import Familiar, strangeness, threshold
from salbow.learning.target import kind
from salbow.recipe import load_recipe
from salbow.tables import Table

BLOCK = load_recipe("default").blocks()[0]


def stored(results: Path, stage: str, name: str, digests: list[str]) -> np.ndarray:
    """From the artifacts at `default`'s size. Where several hold a picture, the newest counts."""

    def holds(path: Path) -> bool:
        with hdf5.open_file(path) as file:
            return name in file and hdf5.attributes(file)["parameters"]["size"] == BLOCK.size

    paths = sorted(filter(holds, results.glob(f"{stage}/*/*.h5")), key=lambda path: -path.stat().st_mtime)
    return Table(paths).read(name, digests)


def measured(results: Path, lines: list[dict[str, str]]) -> np.ndarray:
    """Means over the classes: the AUC of looks alone and of `strangeness`, and the shares of new and others flagged."""
    digests = [digest(Path(line["file"]).read_bytes()) for line in lines]
    labels, folds = (np.array([line[column] for line in lines]) for column in ("label", "fold"))
    groups = np.array([line["group"] or name for line, name in zip(lines, digests, strict=True)])
    codes = stored(results, "histograms", f"codes/{BLOCK.channels[-len(BLOCK.regions)]}", digests)
    looks, figures = stored(results, "appearance", "looks", digests), []
    for label in np.unique(labels):
        known = (folds != "1") & (labels != label)
        target, new = kind(False)(labels[known, None] == np.unique(labels[known])), labels[~known] == label
        odd = strangeness(looks[~known], looks[known]) / threshold(looks[known], groups[known])
        both = Familiar.fit("", codes[known], target, groups[known]).strangeness(codes[~known], odd)
        flagged = [100 * np.mean(both[part] > 1) for part in (new, ~new)]
        figures.append([roc_auc_score(new, odd), roc_auc_score(new, both), *flagged])
    return np.mean(figures, axis=0)


if __name__ == "__main__":
    results, found = Path(sys.argv[1]), {}
    for table in filter(Path.exists, (results / name / "split.csv" for name in SETS)):
        lines = list(csv.DictReader(table.read_text().splitlines()))
        if len({line["label"] for line in lines}) > 2:
            found[table.parent.name] = measured(results, lines)
    header("", "AUC of looks alone", "AUC of `strangeness`", "new class flagged, %", "others flagged, %")
    for name, figures in (found | {"mean": np.mean(list(found.values()), axis=0)}).items():
        row(name, *(f"{value:.2f}" for value in figures[:2]), *(f"{value:.1f}" for value in figures[2:]))
