"""The choice of L: the share of its patches that a picture keeps."""

from pathlib import Path
from typing import Any

import numpy as np

from salbow.datasets.rows import Split
from salbow.learning.kernels import average
from salbow.learning.tuning import judge
from salbow.tables import Table


def run(
    histograms: list[Path], training: Path, validation: Path, channels: list[str], keep: list[float], kernel: str
) -> dict[str, Any]:
    """The best share on the validation pictures, or the smallest of equals.

    Ridge regression with fixed settings is the judge, so that a change to the SVM encodes nothing again.
    """
    table, fitted, held, scores = Table(histograms), Split.read(training), Split.read(validation), []
    digests = np.concatenate([fitted.digests, held.digests])
    target = type(fitted.target)(np.vstack([fitted.target.truth, held.target.truth]))
    for share in keep:
        codes = (table.read(f"{share}/{channel}", digests) for channel in channels)
        fused = average(((code, code[: len(fitted)]) for code in codes), kernel)
        scores.append(judge(fused, target, fitted.groups, kernel))
    return {"share": keep[int(np.argmax(scores))], "shares": keep, "scores": scores}
