"""`salbow train`: plan one experiment on the user's pictures, and hand it to Snakemake."""

import contextlib
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from salbow.commands.workflow import ARTIFACTS, Snakemake
from salbow.cores import available
from salbow.datasets.dataset import Dataset
from salbow.datasets.own import read_dataset
from salbow.datasets.splits import with_split
from salbow.datasets.survey import survey
from salbow.errors import SalbowError
from salbow.experiment import Experiment
from salbow.pipeline.plan import Plan
from salbow.pipeline.runs import Run, lock
from salbow.recipe import load_recipe
from salbow.settings import assignments

_WRITTEN = ("model.h5", "report.html", "metrics.json", "predictions.csv", "split.csv", "tables")
_MANY = 1000  # pictures, whose survey takes long enough to mention
_LISTED = 20  # skipped files


def train(
    source: Path,
    out: Path,
    recipe_name: str,
    changes: list[str],
    reading: dict[str, Any],
    *,
    cores: int | None,
    profile: str | None,
    dry_run: bool,
) -> None:
    recipe, cores = load_recipe(recipe_name, assignments(changes)), cores or available()
    _protect(source, out)
    dataset = read_dataset(source, ignore=out, **reading)
    title = f"{source.resolve().name}, with the recipe {Path(recipe_name).stem}"
    experiment = Experiment(title=title, dataset="", splits=1, recipes={Path(recipe_name).stem: recipe})
    with contextlib.ExitStack() as stack:
        if dry_run:
            out = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        else:
            lock(out / ARTIFACTS)
            snakemake = stack.enter_context(Snakemake(out, cores, profile))  # it starts up during the survey
        if len(dataset.pictures) > _MANY:
            print(f"Checking {len(dataset.pictures):,} pictures, and looking for repeats.", file=sys.stderr)
        dataset = with_split(survey(dataset, out / ARTIFACTS / "survey", cores=cores, find_repeats=True), recipe.seed)
        print(summary(dataset), flush=True)
        with contextlib.chdir(out):  # Snakemake sees only relative paths, so nothing in the folder's name is special
            run = Run(Plan(ARTIFACTS))
            run.add("train", experiment, dataset, Path(), model=True)
            if dry_run:
                return
            run.begin()
        snakemake.finish(run)
    headline = json.loads((out / "metrics.json").read_bytes())["verdict"][0]
    print(f"{headline}\nModel:  {out / 'model.h5'}\nReport: {out / 'report.html'}")


def _protect(source: Path, out: Path) -> None:
    """A run may replace an earlier run's files, and nothing else."""
    there = [out / name for name in _WRITTEN if (out / name).exists()]
    if any(source.exists() and source.samefile(path) for path in there):
        raise SalbowError(f"The run would overwrite {source}. Give another --out.")
    if there and not any(path.exists() for path in (out / ARTIFACTS / "runs", out / "tables" / "times.csv")):
        raise SalbowError(f"The run would overwrite {there[0]}, which no run wrote. Give another --out.")


def summary(dataset: Dataset) -> str:
    counts = Counter[tuple[str, str]]((picture.labels[0], picture.roles[0]) for picture in dataset.pictures)
    roles = [role for role in ("train", "val", "test") if any(role == r for _, r in counts)]
    how = "drawn by salbow" if dataset.drawn else "your own"
    lines = [f"{len(dataset.pictures):,} pictures in {len(dataset.classes)} classes. The split is {how}."]
    lines.append("".join(f"{role:>7}" for role in roles) + "  class")
    lines += ["".join(f"{counts[label, role]:7}" for role in roles) + f"  {label}" for label in dataset.classes]
    if dataset.repeats:
        lines.append(
            f"Sets of copies or near-copies: {len(dataset.repeats)}" + ", each kept on one side" * dataset.drawn
        )
    if dataset.skipped:
        lines.append(f"Skipped: {len(dataset.skipped)}")
        lines += [f"  {name}: {reason}" for name, reason in dataset.skipped[:_LISTED]]
        lines += ["  The report lists the rest."] * (len(dataset.skipped) > _LISTED)
    return "\n".join(lines + dataset.notes)
