"""Where one recipe goes wrong, and what is wrong with the data."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from salbow.datasets.dataset import Dataset, Picture
from salbow.learning import metrics
from salbow.pictures import read_image
from salbow.report import plots
from salbow.report.parts import Section, Show, Table, Tile, percent, tile
from salbow.report.results import Outcome, Result

_SHOWN = 12
_LARGEST_TABLE = 20  # classes; a larger confusion matrix is drawn
_LARGEST_PLOT = 60  # classes whose names can be read


def confusion(result: Result) -> np.ndarray:
    """Counts (true, predicted), summed over the splits."""
    n = result.by_class.shape[1]
    return np.sum(
        [np.bincount(o.target.strata * n + o.predicted, minlength=n * n) for o in result.outcomes], 0
    ).reshape(n, n)


def sections(dataset: Dataset, result: Result, show: Show) -> Iterator[Section]:
    classes, first = dataset.classes, result.outcomes[0]
    counts, recalls = first.target.counts, result.by_class.mean(axis=0)
    rows: list[Any] = list(zip(classes, counts, map(percent, recalls), strict=True))
    if first.target.several:
        yield _labels(rows, first)
        return
    yield Section("Each class", "", Table("classes", ["class", "test pictures", "recall, %"], rows))
    matrix = confusion(result)
    rows = [[label, *row] for label, row in zip(classes, matrix.tolist(), strict=True)]
    large, shown = len(classes) > _LARGEST_TABLE, _most_confused(matrix)
    shares = (matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1))[np.ix_(shown, shown)]
    yield Section(
        "Confusion matrix",
        "A row is a true class, and a column is what its pictures were taken for."
        + f" These are the {len(shown)} classes with the most mistakes." * (len(shown) < len(classes)),
        Table("confusion", ["", *classes], rows, shaded=True),
        plots.matrix(shares, [classes[k] for k in shown]) if large else "",
    )
    yield _coverage(first)
    if len(wrong := np.flatnonzero(~first.right)):
        worst = wrong[np.argsort(-first.confidence[wrong], kind="stable")[:_SHOWN]]
        tiles = [
            _thumbnail(
                show,
                first.pictures[i],
                f"{first.pictures[i].labels[0]}, taken for {classes[first.predicted[i]]} ({first.confidence[i]:.0%})",
            )
            for i in worst
        ]
        yield Section("The most confident mistakes", "Look here first for wrong labels.", strips=[tiles])


def data_problems(dataset: Dataset, show: Show) -> Iterator[Section]:
    sets = [[dataset.pictures[row] for row in rows] for rows in dataset.repeats]
    splits = range(dataset.n_splits if dataset.folded else 1)
    crossing = [s for s in sets if any({"test"} < {p.roles[n] for p in s} - {"unused"} for n in splits)]
    disputed = [s for s in sets if len({p.labels for p in s}) > 1]
    for name, title, text, found in (
        (
            "crossing",
            "Repeats that cross the split",
            "The classifier has seen these test pictures.",
            crossing,
        ),
        ("disputed", "Repeats with two labels", "One of the labels is probably wrong.", disputed),
    ):
        if found:
            rows = [[i + 1, p.name, ", ".join(p.labels), _role(p)] for i, s in enumerate(found) for p in s]
            shown = [_thumbnail(show, p, f"{', '.join(p.labels)}, {_role(p)}") for s in found[:6] for p in s[:2]]
            table = Table(name, ["set", "picture", "label", "role"], rows)
            yield Section(f"{title}: {len(found)}", text, table, strips=[shown])
    if dataset.skipped:
        yield Section(f"Skipped: {len(dataset.skipped)}", "", Table("skipped", ["file", "reason"], dataset.skipped))


def _most_confused(matrix: np.ndarray) -> np.ndarray:
    mistakes = matrix.sum(axis=0) + matrix.sum(axis=1) - 2 * matrix.diagonal()
    return np.sort(np.argsort(-mistakes, kind="stable")[:_LARGEST_PLOT])


def _labels(rows: list[Any], outcome: Outcome) -> Section:
    truth, answers = outcome.target.truth, outcome.target.answers(outcome.scores)
    rates = [map(percent, metrics.recalls(t, a)) for t, a in ((truth, answers), (~truth, ~answers), (answers, truth))]
    thresholds = (f"{value:.3g}" for value in np.mean([fit["thresholds"] for fit in outcome.fits], axis=0))
    header = ["class", "test pictures", "accuracy at equal error, %", "threshold", "recall, %", "specificity, %"]
    return Section(
        "Each label",
        "A label is given where the classifier's raw score passes that label's own threshold, which is where its "
        "probability is 0.5. Thresholds were chosen on held-out training pictures, so that a miss and a false alarm "
        "weigh alike. The last three columns are at those thresholds.",
        Table(
            "classes",
            [*header, "precision, %"],
            [[*row, *rest] for row, *rest in zip(rows, thresholds, *rates, strict=True)],
        ),
    )


def _coverage(outcome: Outcome) -> Section:
    order, n = np.argsort(-outcome.confidence, kind="stable"), np.arange(1, len(outcome.right) + 1)
    shown = slice(len(n) // 20, None)  # the first few pictures are only noise
    curves = {
        name: (100 * n[shown] / len(n), 100 * (values[order].cumsum() / n)[shown])
        for name, values in (("measured", outcome.right), ("promised by the probabilities", outcome.confidence))
    }
    return Section(
        "Accuracy against coverage",
        "How often the classifier is right if it answers only for the pictures that it is surest of. Where the two "
        "curves agree, its probabilities can be taken at their word.",
        plot=plots.lines((curves, "pictures answered, %", "accuracy, %")),
    )


def _role(picture: Picture) -> str:
    return f"fold {picture.fold}" if picture.fold else picture.roles[0]


def _thumbnail(show: Show, picture: Picture, remark: str) -> Tile:
    return tile(read_image(show(picture).picture, 200), f"{picture.name}\n{remark}")
