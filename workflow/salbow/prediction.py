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
from salbow.pictures import Source, UnreadablePicture, rgb
from salbow.vision.comparison import LEAST, thumbnail

_BATCH = 64  # pictures that share one pass over the model's arrays


class Answer(NamedTuple):
    scores: np.ndarray  # of each class, calibrated
    probabilities: np.ndarray
    strangeness: float  # over 1 if the picture is unlike anything in training
    thumbnail: np.ndarray | None  # as the search for near-copies takes it, if it was asked for


def answers(
    model: Model, sources: Iterable[Source], cores: int | None = None, *, thumbnails: bool = False
) -> Iterator[Answer | UnreadablePicture]:
    """One for each picture, in order. A picture that cannot be read gives its error."""
    encoded = in_order(functools.partial(_encode, model.coder, thumbnails), sources, cores)
    while batch := list(itertools.islice(encoded, _BATCH)):
        judged: Iterator[Answer] = iter(())
        if codes := [item for item in batch if isinstance(item, dict)]:
            scores = model.scores(codes)
            chances, small = model.machine.target.probabilities(scores), [code.get("thumbnail") for code in codes]
            judged = map(Answer, scores, chances, model.strangeness(codes).tolist(), small)
        yield from (next(judged) if isinstance(item, dict) else item for item in batch)


def _encode(coder: Coder, thumbnails: bool, source: Source) -> Codes | UnreadablePicture:
    try:
        codes = coder.encode(pixels := coder.pixels(source))
        return codes | ({"thumbnail": thumbnail(rgb(pixels(max(coder.blocks[0].size, LEAST))))} if thumbnails else {})
    except UnreadablePicture as error:
        return error
