"""Turns labelled pictures into a classifier and an honest report, on CPUs.

Each name is imported on first use, so that the command line starts at once.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from salbow.classifier import ImageClassifier, load
    from salbow.descriptors import Descriptor
    from salbow.learning.codebook import Codebook
    from salbow.learning.kernels import chi2_distances
    from salbow.learning.lsda import LSDA
    from salbow.pictures import read_image
    from salbow.vision.diffusion import diffuse
    from salbow.vision.edges import estimate_lambda
    from salbow.vision.saliency import saliency_map
    from salbow.vision.sift import dense_sift

_HOMES = {
    "Codebook": "learning.codebook",
    "Descriptor": "descriptors",
    "ImageClassifier": "classifier",
    "LSDA": "learning.lsda",
    "chi2_distances": "learning.kernels",
    "dense_sift": "vision.sift",
    "diffuse": "vision.diffusion",
    "estimate_lambda": "vision.edges",
    "load": "classifier",
    "read_image": "pictures",
    "saliency_map": "vision.saliency",
}
__all__ = [
    "LSDA",
    "Codebook",
    "Descriptor",
    "ImageClassifier",
    "chi2_distances",
    "dense_sift",
    "diffuse",
    "estimate_lambda",
    "load",
    "read_image",
    "saliency_map",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'salbow' has no attribute {name!r}")
    return getattr(importlib.import_module(f"salbow.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
