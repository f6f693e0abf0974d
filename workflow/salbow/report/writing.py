"""An experiment's report, as HTML, CSV and JSON."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from salbow.datasets.dataset import Dataset
from salbow.datasets.saved import split_rows
from salbow.experiment import Experiment
from salbow.report import comparison, files, filtering, mistakes, page, provenance
from salbow.report.parts import Show
from salbow.report.results import Outcome, Result
from salbow.spreadsheet import write_rows


def write_report(experiment: Experiment, dataset: Dataset, results: dict[str, Result], show: Show) -> dict[str, bytes]:
    """Each file, by its name."""
    main, notes = next(iter(results.values())), dataset.notes + _method(dataset)
    if dataset.skipped:
        notes.append(f"Files or rows that were skipped: {len(dataset.skipped)}. They are listed below.")
    sections = list(mistakes.data_problems(dataset, show))
    if main.outcomes:
        verdict = comparison.verdict(experiment, results)
        sections = [
            *comparison.sections(experiment, dataset, results),
            *mistakes.sections(dataset, main, show),
            *sections,
            *filtering.sections(experiment, results, show),
            *provenance.sections(experiment, dataset, results),
        ]
    else:
        verdict = [f"There is no score. {dataset.notes[-1]}"]
    metrics = {
        "title": experiment.title,
        **_metrics(main),
        "largest_class_accuracy": comparison.guessing(main.outcomes[0])[1] if main.outcomes else None,
        "test_pictures": sum(len(outcome.pictures) for outcome in main.outcomes[:1]),
        "skipped": len(dataset.skipped),
        "verdict": verdict,
        "notes": notes,
        "recipes": {name: _metrics(result) for name, result in results.items()},
    }
    if dataset.folded:
        scored = dataset.scored_folds
        marked = [p._replace(roles=("test" if p.fold in scored else "train",)) for p in dataset.pictures]
        dataset = replace(dataset, pictures=marked)
    return {
        files.REPORT: page.render(
            "report.html", title=experiment.title, verdict=verdict, notes=notes, sections=sections
        ),
        files.METRICS: json.dumps(metrics, indent=2).encode() + b"\n",
        files.SPLIT: _csv(split_rows(dataset)),
        files.PREDICTIONS: _csv(_predictions(dataset, main.outcomes[:1])),
        **{files.table(s.table.name): _csv([s.table.header, *s.table.rows]) for s in sections if s.table},
    }


def _method(dataset: Dataset) -> list[str]:
    if not (dataset.folded and dataset.n_splits):
        return []
    n = len({picture.fold for picture in dataset.pictures})
    scored = "Each" if dataset.n_splits == n else f"{dataset.n_splits} of them"
    return [
        f"The pictures lie in {n} folds. {scored} was scored by a classifier that was fitted and tuned on the others. "
        f"{files.MODEL} was then fitted on all the pictures."
    ]


def _metrics(result: Result) -> dict[str, Any]:
    if not result.outcomes:
        return {"accuracy": None, "balanced_accuracy": None, "interval": None, "splits": []}
    scores = {"accuracy": result.accuracy, "balanced_accuracy": result.score, "interval": result.interval}
    return scores | {"splits": result.by_split.tolist()}


def _predictions(dataset: Dataset, outcomes: list[Outcome]) -> Iterator[Sequence[str]]:
    classes = dataset.classes
    each = classes if dataset.multilabel else []  # of which a picture may have any, so all have a column
    yield "path", "label", "predicted", "probability", *(f"probability_{label}" for label in each)
    for outcome in outcomes:
        chances, answers = outcome.target.probabilities(outcome.scores), outcome.target.answers(outcome.scores)
        for picture, chance, answer in zip(outcome.pictures, chances, answers, strict=True):
            (found,) = answer.nonzero()
            texts = picture.labels, (classes[k] for k in found), (f"{chance[k]:.4f}" for k in found)
            yield picture.name, *map(";".join, texts), *(f"{p:.4f}" for p in chance[: len(each)])


def _csv(rows: Iterable[Iterable[Any]]) -> bytes:
    write_rows(text := io.StringIO(newline=""), rows)
    return text.getvalue().encode(errors="surrogateescape")
