"""A model's answers for many pictures, as a stream."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from salbow.cores import in_order
from salbow.features.encoder import Codes
from salbow.features.framing import Source
from salbow.model import Model
from salbow.pictures import UnreadablePicture

_BATCH = 64  # pictures that share one pass over the model's arrays


class Answer(NamedTuple):
    probabilities: np.ndarray  # of each class
    unfamiliar: bool  # whether the picture is unlike anything in training


def answers(
    model: Model, sources: Iterable[Source], cores: int | None = None, *, fork: bool = False
) -> Iterator[Answer | UnreadablePicture]:
    """One for each picture, in order. A picture that cannot be read gives its error."""

    def encode(source: Source) -> Codes | UnreadablePicture:
        try:
            return model.encode(source)
        except UnreadablePicture as error:
            return error

    def judge(batch: list[Codes | UnreadablePicture]) -> list[Answer | UnreadablePicture]:
        codes = [item for item in batch if isinstance(item, dict)]
        judged = map(Answer, model.probabilities(codes), model.unfamiliar(codes).tolist()) if codes else iter(())
        return [next(judged) if isinstance(item, dict) else item for item in batch]

    encoded = in_order(encode, sources, cores, fork=fork)
    while batch := list(itertools.islice(encoded, _BATCH)):
        yield from judge(batch)
