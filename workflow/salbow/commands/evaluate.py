"""`salbow evaluate`."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

from salbow.datasets.own import read_dataset
from salbow.errors import SalbowError
from salbow.learning.target import OneLabel
from salbow.model import Model
from salbow.prediction import Answer, answers


def evaluate(model_file: Path, source: Path, reading: dict[str, Any], cores: int | None) -> None:
    """Where the pictures come with a split, only its test pictures count."""
    model, dataset = Model.load(model_file), read_dataset(source, **reading)
    pictures = [picture for picture in dataset.pictures if picture.roles in ((), ("test",))] or dataset.pictures
    known, skipped, scored, chances = list(map(str, model.classes)), dict(dataset.skipped), [], []
    for picture, answer in zip(pictures, answers(model, (p.path for p in pictures), cores), strict=True):
        if isinstance(answer, Answer):
            scored.append(picture)
            chances.append(answer.probabilities)
        else:
            skipped[picture.name] = answer.reason
    unknown = sorted({picture.labels[0] for picture in scored} - set(known))
    if not any(picture.labels[0] in known for picture in scored):
        raise SalbowError(f"No readable picture has one of the model's labels: {', '.join(known)}.")
    if unknown:
        print(
            f"The model does not know these labels, which count as wrong: {', '.join(unknown)}",
            file=sys.stderr,
        )

    classes, scores = known + unknown, np.pad(np.array(chances), ((0, 0), (0, len(unknown))))
    truth = np.array([picture.labels[0] for picture in scored])[:, None] == np.array(classes)
    target = OneLabel(truth)
    score, recalls = target.score(scores), zip(classes, target.by_class(scores).tolist(), strict=True)
    result = {
        "pictures": len(scored),
        "accuracy": float((truth.argmax(axis=1) == scores.argmax(axis=1)).mean()),
        "balanced_accuracy": score,
        "interval": target.interval(scores, np.array([p.group or p.path for p in scored])),
        "recall": {label: recall for label, recall in recalls if not np.isnan(recall)},
        "skipped": skipped,
    }
    print(json.dumps(result, indent=2, ensure_ascii=False))
