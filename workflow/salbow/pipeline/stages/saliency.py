"""The saliency map of each picture of a shard."""

from pathlib import Path
from typing import Any

from salbow.pipeline.stored import each, rows
from salbow.recipe import Frame


def run(pictures: Path, frame: Frame) -> dict[str, Any]:
    maps = each(lambda _, views: views.attention, pictures, frame)
    return maps | rows(maps)
