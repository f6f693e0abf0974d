"""What `moments` are measured from, for a network or a size that has no shipped origin. No user's picture is read."""

from pathlib import Path
from typing import Any

from salbow.features.stock import origin
from salbow.pipeline.stored import located
from salbow.recipe import Sampling


def run(settings: Sampling, weights: Path | None = None) -> dict[str, Any]:
    return origin(located(settings, weights))
