"""The everyday recipes beside the baseline, on five grouped folds of sets from science and industry.

    python -m benchmarks.fields FIELDS RESULTS PYTHON [SET...]

A set is the table FIELDS/<set>/<set>.csv; docs/recipes.md lists them. PYTHON has what baseline.py needs. Work that
RESULTS already holds is not done again.
"""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.measure import best_blas_kernel, header, row

SETS = ("mitoses", "plankton", "waste", "wear", "aerial", "brain", "skin", "textures")
RECIPES = ("default", "pretrained", "fast")
HERE = Path(__file__).parent


def measured(table: Path, results: Path, python: Path) -> dict[str, tuple[float, float]]:
    """For each recipe and the baseline: balanced accuracy in percent, and CPU milliseconds a picture."""
    name = table.stem
    experiment = {"images": str(table), "folds": 5, "recipes": {recipe: recipe for recipe in RECIPES}}
    (file := results / f"{name}.yaml").write_text(json.dumps(experiment))
    command = [sys.executable, "-m", "snakemake", name, "--cores", "1", "--quiet", "all", "--config"]
    subprocess.run([*command, f"results={results}", f"experiments={file}"], check=True, stdout=sys.stderr)
    lines = csv.DictReader((results / name / "tables/scores.csv").read_text().splitlines())
    found = {line["recipe or work"]: (float(line["ours, %"]), float(line["test picture, ms"])) for line in lines}

    command = [python, HERE / "baseline.py", results / name / "split.csv", table.parent]
    baseline = json.loads(subprocess.check_output([*command, "--cache", results / f"{name}-baseline.npz"]))
    return found | {"baseline": (100 * baseline["mean_class_accuracy"]["folds"], baseline["cpu_ms_per_picture"])}


def main(fields: Path, results: Path, python: Path, names: list[str]) -> None:
    tables, figures, columns = [fields / name / f"{name}.csv" for name in names], [], (*RECIPES, "baseline")
    results.mkdir(parents=True, exist_ok=True)
    header("balanced accuracy, % (CPU ms a picture)", *columns)
    for table in tables:
        if table.exists():
            found = measured(table, results, python)
            figures.append([found[column] for column in columns])
            row(table.stem, *(f"{score:.1f} ({time:.0f})" for score, time in figures[-1]))
        else:
            print(f"Not run, as there is no {table}.", file=sys.stderr)
    if figures:
        scores, times = np.mean(figures, axis=0).T
        row("mean", *(f"{score:.1f} ({time:.0f})" for score, time in zip(scores, times, strict=True)))
        row("points over the baseline", *(f"{score - scores[-1]:+.1f}" for score in scores[:-1]), "")
        row("speed against the baseline", *(f"{times[-1] / time:.1f}x" for time in times[:-1]), "")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    best_blas_kernel()
    main(*(Path(argument).absolute() for argument in sys.argv[1:4]), sys.argv[4:] or list(SETS))
