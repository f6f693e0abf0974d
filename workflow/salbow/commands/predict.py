"""`salbow predict`."""

import itertools
import sys
from pathlib import Path

import numpy as np

from salbow.datasets.folder import list_pictures
from salbow.errors import SalbowError
from salbow.model import Model
from salbow.prediction import Answer, answers
from salbow.spreadsheet import write_rows

HEADER = ("path", "label", "probability", "runner_up", "runner_up_probability", "unfamiliar", "error", "strangeness")


def predict(model_file: Path, network: Path | None, paths: list[Path], cores: int | None) -> None:
    """A picture that cannot be read gets a row that says why. It is an error only if none can be."""
    model, labelled, count = Model.load(model_file, network), 0, 0
    each = [f"probability_{label}" for label in model.classes] if model.machine.several else []
    names, sources = itertools.tee(list_pictures(paths))
    for count, (path, answer) in enumerate(zip(names, answers(model, sources, cores), strict=True), 1):
        if isinstance(answer, Answer):
            chances = [f"{chance:.4f}" for chance in answer.probabilities[: len(each)]]
            flag, strangeness = str(answer.strangeness > 1).lower(), f"{answer.strangeness:.3f}"
            row, labelled = [*_choices(model, answer), flag, "", strangeness, *chances], labelled + 1
        else:
            row = [*[""] * 5, answer.reason, "", *[""] * len(each)]
        write_rows(sys.stdout, [[*HEADER, *each]] * (count == 1) + [[str(path), *row]])
        sys.stdout.flush()
    if not labelled:
        raise SalbowError("No picture could be read." if count else f"There is no picture in {paths[0]}.")


def _choices(model: Model, answer: Answer) -> list[str]:
    """The answer's labels and their probabilities, and the same for the likeliest other label."""
    given, cells = model.machine.target.answers(answer.scores[None])[0], []
    ranked = np.argsort(-answer.scores, kind="stable")
    for chosen in (np.flatnonzero(given), ranked[~given[ranked]][:1]):
        cells.append(";".join(str(model.classes[k]) for k in chosen))
        cells.append(";".join(f"{answer.probabilities[k]:.4f}" for k in chosen))
    return cells
