"""Each picture of a shard at Tm and TM: equations 7 and 8."""

from pathlib import Path
from typing import Any

from salbow.pipeline.stored import each, rows
from salbow.recipe import Diffusion, Frame


def run(pictures: Path, saliency: Path, lambdas: Path, frame: Frame, settings: Diffusion) -> dict[str, Any]:
    scales = each(lambda _, views: views.scales(settings), pictures, frame, saliency=saliency, lambdas=lambdas)
    return scales | rows(scales)
