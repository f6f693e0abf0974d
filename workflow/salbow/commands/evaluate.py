"""`salbow evaluate`."""

import json
import os
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from salbow.cores import available
from salbow.datasets.dataset import Dataset, Picture
from salbow.datasets.digests import digests
from salbow.datasets.names import some, tidy
from salbow.datasets.own import read_dataset
from salbow.datasets.splits import merge_groups
from salbow.errors import SalbowError
from salbow.learning.metrics import recalls
from salbow.model import Model
from salbow.prediction import Answer, answers
from salbow.report.results import Outcome, Result
from salbow.vision.repeats import near_copies

_NEVER = -1e6  # the score of a label that the model does not know


def evaluate(model_file: Path, network: Path | None, source: Path, reading: dict[str, Any], cores: int | None) -> None:
    """Where the pictures come with a split, only its test pictures count."""
    model, dataset = Model.load(model_file, network), read_dataset(source, **reading)
    tested = [picture for picture in dataset.pictures if picture.roles in ((), ("test",))] or dataset.pictures
    if not model.machine.several and (odd := next((p for p in tested if len(p.labels) != 1), None)):
        raise SalbowError(f"The model gives each picture one label, but {odd.name} has {len(odd.labels)} in {source}.")
    unseen, answered = _unseen(model, replace(dataset, pictures=tested), cores)
    learned = len(tested) - len(unseen.pictures) - (len(unseen.skipped) - len(dataset.skipped))
    if not unseen.pictures and learned:
        raise SalbowError(
            f"The model learned from all {learned:,} of these pictures, so they cannot score it. Give pictures that it "
            "has not seen, or read the score in its report."
        )
    if not unseen.pictures:
        raise SalbowError("No picture could be read, such as {}: {}.".format(*unseen.skipped[-1]))

    result, notes = _scored(model, unseen.pictures, np.array([answered[p.digest].scores for p in unseen.pictures]))
    untested = len(dataset.pictures) - len(tested)
    remarks = {
        f"Left out, since the model learned from them or from copies of them: {learned:,}.": learned,
        f"Left out, since they are not test pictures of the split: {untested:,}.": untested,
        f"Files or rows that were skipped: {len(unseen.skipped):,}.": unseen.skipped,
        f"Sets of copies or near-copies, each one draw in the interval: {len(unseen.repeats):,}.": unseen.repeats,
        "A model of format 1 cannot tell its training pictures. Any among these inflate the score.": not model.learned,
    }
    notes = dataset.notes + [note for note, holds in remarks.items() if holds] + notes
    result["left_out"] = {"learned": learned, "not_test": untested, "unlabelled": len(dataset.unlabelled)}
    sys.stderr.writelines(f"{note}\n" for note in notes)
    print(json.dumps(result | {"skipped": dict(unseen.skipped), "notes": notes}, indent=2, ensure_ascii=False))


def _unseen(model: Model, dataset: Dataset, cores: int | None) -> tuple[Dataset, dict[str, Answer]]:
    """The readable pictures that the model did not learn from, in their groups, and the answers by digest."""
    threads, learned = available(cores), model.learned
    found = digests([picture.path for picture in dataset.pictures], Path(os.devnull), threads, remember=False)
    pictures = [p._replace(digest=digest or p.path) for p, digest in zip(dataset.pictures, found, strict=True)]
    files = dict(sorted({p.digest: p.path for p in pictures if not (learned and learned.has_file(p.digest))}.items()))
    outcomes = dict(zip(files, answers(model, files.values(), cores, thumbnails=True), strict=True))
    answered = {digest: answer for digest, answer in outcomes.items() if isinstance(answer, Answer)}
    reasons = {digest: error.reason for digest, error in outcomes.items() if not isinstance(error, Answer)}

    thumbnails = np.array([answer.thumbnail for answer in answered.values()])
    firsts = near_copies(thumbnails, list(answered), {}, cores=threads).tolist()
    seen = {first for first, small in zip(firsts, thumbnails, strict=True) if learned and learned.has_copy(small)}
    sets = {digest: first for digest, first in zip(answered, firsts, strict=True) if first not in seen}
    kept, rows = [picture for picture in pictures if picture.digest in sets], defaultdict(list)
    for row, picture in enumerate(kept):
        rows[sets[picture.digest]].append(row)
    skipped = dataset.skipped + [(p.name, reasons[p.digest]) for p in pictures if p.digest in reasons]
    dataset = replace(dataset, pictures=kept, skipped=skipped, repeats=[r for r in rows.values() if len(r) > 1])
    return replace(dataset, pictures=merge_groups(dataset)), answered


def _scored(model: Model, pictures: list[Picture], scores: np.ndarray) -> tuple[dict[str, Any], list[str]]:
    """The figures of `train`, and notes on them."""
    known, given = [tidy(str(label)) for label in model.classes], {label for p in pictures for label in p.labels}
    if given.isdisjoint(known):
        raise SalbowError(f"The pictures' labels are {some(sorted(given))}, and the model's are {some(known)}.")
    classes = known + (unknown := sorted(given - set(known)))
    truth = np.array([np.isin(classes, picture.labels) for picture in pictures])
    scores = np.pad(scores, ((0, 0), (0, len(unknown))), constant_values=_NEVER)
    result = Result([outcome := Outcome(pictures, model.machine.target(truth), scores)])
    if np.isnan(result.score):
        raise SalbowError("All the pictures have the same labels. A label is scored on pictures with it and without.")

    def named(rates: np.ndarray) -> dict[str, float]:
        return {label: rate for label, rate in zip(classes, rates.tolist(), strict=True) if not np.isnan(rate)}

    figures = {
        "pictures": len(pictures),
        "groups": len(set(outcome.groups)),
        "accuracy": result.accuracy,
        "balanced_accuracy": result.score,
        "interval": result.interval,
        "recall": named(recalls(truth, outcome.target.answers(scores))),
    }
    figures |= {"accuracy_at_equal_error": named(result.by_class[0])} if model.machine.several else {}
    return figures, [f"The model does not know these labels, which count as wrong: {some(unknown)}."] * bool(unknown)
