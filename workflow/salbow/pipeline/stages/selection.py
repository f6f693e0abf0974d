"""The choice of L: the share of its patches that a picture keeps."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from salbow.learning.kernels import average
from salbow.learning.tuning import tune
from salbow.pipeline.artifacts import Table

if TYPE_CHECKING:
    from salbow.pipeline.shards import Split


def run(
    training: Split,
    validation: Split,
    candidates: list[Path],
    channels: list[str],
    shares: list[float],
    kernel: str,
) -> dict[str, Any]:
    """The best share on the validation pictures, or the smallest of equals.

    Ridge regression with fixed settings is the judge, so that a change to the SVM encodes nothing again.
    """
    table, scores = Table(candidates), []
    digests = np.concatenate([training.digests, validation.digests])
    for share in shares:
        codes = (table.read(f"{share}/{channel}", digests) for channel in channels)
        fused = average(((code, code[: len(training)]) for code in codes), kernel)
        choice = tune(
            fused,
            np.vstack([training.truth, validation.truth]),
            training.group_numbers,
            classifier="ridge",
            widths=[float(fused.mean()) + 1e-9 if kernel == "chi2" else 0],
            cs=[3],
            multilabel=training.multilabel,
        )
        scores.append(choice.score)
    return {"share": shares[int(np.argmax(scores))], "shares": shares, "scores": scores}
