"""How each picture of a shard looks, for telling when a new picture is unlike those of training."""

from pathlib import Path
from typing import Any

import numpy as np

from salbow.pipeline.stored import each, rows
from salbow.recipe import Frame
from salbow.vision.appearance import appearance


def run(pictures: Path, frame: Frame) -> dict[str, Any]:
    looks = each(lambda _, views: appearance(views.picture), pictures, frame)
    return {"looks": np.array(list(looks.values())), **rows(looks)}
