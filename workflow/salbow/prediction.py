"""A model's answers for many pictures, as a stream."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from salbow.cores import in_order
from salbow.features.coder import Coder
from salbow.features.encoder import Codes
from salbow.model import Model
from salbow.pictures import Source, UnreadablePicture

_BATCH = 64  # pictures that share one pass over the model's arrays


class Answer(NamedTuple):
    scores: np.ndarray  # of each class, calibrated
    probabilities: np.ndarray
    unfamiliar: bool  # whether the picture is unlike anything in training


def answers(model: Model, sources: Iterable[Source], cores: int | None = None) -> Iterator[Answer | UnreadablePicture]:
    """One for each picture, in order. A picture that cannot be read gives its error."""
    encoded = in_order(functools.partial(_encode, model.coder), sources, cores)
    while batch := list(itertools.islice(encoded, _BATCH)):
        judged: Iterator[Answer] = iter(())
        if codes := [item for item in batch if isinstance(item, dict)]:
            scores = model.scores(codes)
            judged = map(Answer, scores, model.machine.target.probabilities(scores), model.unfamiliar(codes).tolist())
        yield from (next(judged) if isinstance(item, dict) else item for item in batch)


def _encode(coder: Coder, source: Source) -> Codes | UnreadablePicture:
    try:
        return coder.encode(source)
    except UnreadablePicture as error:
        return error
