"""`salbow predict`."""

import itertools
import sys
from pathlib import Path

from salbow.datasets.folder import list_pictures
from salbow.errors import SalbowError
from salbow.model import Model
from salbow.prediction import Answer, answers
from salbow.spreadsheet import write_rows

HEADER = ("path", "label", "probability", "runner_up", "runner_up_probability", "unfamiliar", "error")


def predict(model_file: Path, paths: list[Path], cores: int | None) -> None:
    """A picture that cannot be read gets a row that says why. It is an error only if none can be."""
    model, labelled = Model.load(model_file), 0
    names, sources = itertools.tee(list_pictures(paths))
    write_rows(sys.stdout, [HEADER])
    for path, answer in zip(names, answers(model, sources, cores), strict=True):
        row: list[object] = [path]
        if isinstance(answer, Answer):
            for k in (-answer.probabilities).argsort(kind="stable")[:2]:
                row += [model.classes[k], f"{answer.probabilities[k]:.4f}"]
            row += [str(answer.unfamiliar).lower(), ""]
            labelled += 1
        else:
            row += ["", "", "", "", "", answer.reason]
        write_rows(sys.stdout, [row])
        sys.stdout.flush()
    if not labelled:
        raise SalbowError("No picture could be read.")
