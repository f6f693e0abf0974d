"""The contrast parameter of each picture of a shard: equations 9 to 11."""

from pathlib import Path
from typing import Any

import numpy as np

from salbow.pipeline.stored import each, rows
from salbow.recipe import Frame


def run(pictures: Path, saliency: Path, frame: Frame) -> dict[str, Any]:
    values = each(lambda _, views: views.lam, pictures, frame, saliency=saliency)
    return {"lambda": np.array(list(values.values())), **rows(values)}
