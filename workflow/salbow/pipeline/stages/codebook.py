"""The vocabulary of one descriptor at one scale, from training pictures alone."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from salbow.features.vocabulary import learn
from salbow.pipeline.artifacts import gather_sample

if TYPE_CHECKING:
    from salbow.pipeline.shards import Shard
    from salbow.recipe import Vocabulary


def run(training: Shard, samples: list[Path], descriptor: str, settings: Vocabulary) -> dict[str, Any]:
    x, centres, _ = gather_sample(samples, descriptor, training.digests, settings.sample, settings.seed)
    return learn(x, centres, settings)
