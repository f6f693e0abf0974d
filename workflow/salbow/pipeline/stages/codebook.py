"""The vocabulary of one descriptor at one scale, from training pictures alone."""

from pathlib import Path
from typing import Any

from salbow.features.vocabulary import learn
from salbow.pipeline.artifacts import read_list, read_sample
from salbow.recipe import Vocabulary


def run(sift: list[Path], training: Path, descriptor: str, settings: Vocabulary) -> dict[str, Any]:
    x, centres, _ = read_sample(sift, descriptor, read_list(training), settings.sample, settings.seed)
    return learn(x, centres, settings)
