"""A picture at the scales Tm and TM, as it is stored and used: a byte a value."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from salbow.vision.diffusion import converge

if TYPE_CHECKING:
    from salbow.recipe import Diffusion


def diffused(picture: np.ndarray, saliency: np.ndarray, lam: float, settings: Diffusion) -> dict[str, np.ndarray]:
    """The pictures "Tm" and "TM", and their two "steps". Plain Perona-Malik takes the same lambda."""
    pictures, steps = converge(
        picture,
        saliency if settings.diffusion == "saliency" else None,
        lam,
        tau=settings.tau,
        presmooth=settings.presmooth,
        tolerance=settings.tolerance,
        max_steps=settings.max_steps,
    )
    middle, last = (np.rint(p).astype(np.uint8) for p in pictures)
    return {"Tm": middle, "TM": last, "steps": np.array(steps)}
