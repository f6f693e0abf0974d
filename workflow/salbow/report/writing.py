"""An experiment's report, as HTML, CSV and JSON."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from salbow.datasets.dataset import Dataset
from salbow.experiment import Experiment
from salbow.files import atomic
from salbow.report import comparison, filtering, mistakes, page, provenance
from salbow.report.results import Result
from salbow.spreadsheet import write_rows

_REFITTED = (
    "salbow drew the split, and scored on the held-out part. It then refitted the last step alone, the classifier, "
    "on all the pictures for model.h5."
)


def write_report(experiment: Experiment, dataset: Dataset, results: dict[str, Result], folder: Path) -> None:
    main, classes = next(iter(results.values())), dataset.classes
    verdict = comparison.verdict(experiment, dataset, results)
    notes = dataset.notes + [_REFITTED] * dataset.drawn
    if dataset.skipped:
        notes.append(f"Files or rows that were skipped: {len(dataset.skipped)}. They are listed below.")
    sections = [
        *comparison.sections(experiment, dataset, results),
        *mistakes.sections(dataset, main),
        *mistakes.data_problems(dataset),
        *filtering.sections(experiment, results),
        *provenance.sections(experiment, dataset, results),
    ]
    page.render(
        "report.html",
        folder / "report.html",
        title=experiment.title,
        verdict=verdict,
        notes=notes,
        sections=sections,
    )

    for table in filter(None, (section.table for section in sections)):
        _csv(folder / "tables" / f"{table.name}.csv", table.header, table.rows)
    roles = ["split"] if dataset.n_splits == 1 else [f"split{n}" for n in range(dataset.n_splits)]
    rows = ((p.name, " ".join(p.labels), *p.roles, p.group) for p in dataset.pictures)
    _csv(folder / "split.csv", ["path", "label", *roles, "group"], rows)
    if not dataset.multilabel:
        first = main.outcomes[0]
        answers = zip(first.pictures, first.predicted, first.confidence, strict=True)
        rows = ((p.name, p.labels[0], classes[k], f"{chance:.4f}") for p, k, chance in answers)
        _csv(folder / "predictions.csv", ["path", "label", "predicted", "probability"], rows)

    metrics = {
        "title": experiment.title,
        **_metrics(main),
        "largest_class_accuracy": None if dataset.multilabel else comparison.guessing(main)[1],
        "test_pictures": len(main.outcomes[0].pictures),
        "skipped": len(dataset.skipped),
        "verdict": verdict,
        "notes": notes,
        "recipes": {name: _metrics(result) for name, result in results.items()},
    }
    with atomic(folder / "metrics.json") as partial:
        partial.write_text(json.dumps(metrics, indent=2) + "\n")


def _metrics(result: Result) -> dict[str, Any]:
    return {
        "accuracy": result.accuracy,
        "balanced_accuracy": result.score,
        "interval": result.interval,
        "splits": result.by_split.tolist(),
    }


def _csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    with (
        atomic(path) as partial,
        partial.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file,
    ):
        write_rows(file, [header, *rows])
