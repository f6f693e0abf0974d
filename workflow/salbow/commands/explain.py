"""`salbow explain`."""

import os
import warnings
from pathlib import Path

from salbow.commands.marks import KEY, mark_of
from salbow.errors import SalbowError
from salbow.explanation import draw, evidence
from salbow.files import atomic
from salbow.model import Model


def explain(model_file: Path, network: Path | None, image: Path, out: Path, cores: int | None) -> None:
    if os.path.lexists(out) and (mark_of(out) != "explain" or (image.exists() and out.samefile(image))):
        raise SalbowError(f"--out would overwrite {out}. Give another name, or remove that file.")
    model = Model.load(model_file, network)
    found = evidence(model, pixels := model.coder.pixels(image), cores)
    titles = [f"{model.classes[k]} ({found.probabilities[k]:.0%})" for k in found.labels]
    if model.machine.several and found.probabilities.max() <= 0.5:
        titles = [f"no label; the likeliest is {titles[0]}"]
    with atomic(out) as partial, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # the label is printed too
        draw(model, pixels, found, titles).savefig(partial, format="png", dpi=100, metadata={KEY: "explain"})
    print(f"{'; '.join(titles)}: {out}")
