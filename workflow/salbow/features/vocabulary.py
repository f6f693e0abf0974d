"""What one descriptor is encoded against: words, or principal axes and a mixture of Gaussians."""

import numpy as np

from salbow.learning.codebook import Codebook
from salbow.learning.fisher import Mixture, principal_axes
from salbow.learning.search import Index
from salbow.recipe import Vocabulary

Arrays = dict[str, np.ndarray]


def learn(x: np.ndarray, centres: np.ndarray, settings: Vocabulary) -> Arrays:
    """Words with their mean squared distance to a patch, from which soft words take their sigma; or a mixture."""
    if not len(x):  # no training picture has a patch over the contrast floor
        x, centres = np.zeros((1, x.shape[1]), x.dtype), np.zeros((1, 2), np.float32)
    if settings.encoding == "fisher":
        axes = principal_axes(x, settings.components)
        offset = x.mean(axis=0, dtype=np.float32) @ axes
        mixture = Mixture.fit(project(x, centres, axes, offset), settings.words, seed=settings.seed)
        return {"axes": axes, "offset": offset, **mixture._asdict()}
    words = Codebook(settings.words, seed=settings.seed).fit(x).words_
    # The second nearest word, since a training patch has pulled its nearest towards itself.
    squares = Index(words).nearest(x[:: -(-len(x) // 5000)], 2)[1][:, -1]
    return {"words": words, "spread": np.asarray(max(squares.mean(), 1e-6))}


def project(x: np.ndarray, centres: np.ndarray, axes: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """Principal components, with the patch's place in the picture as two more values."""
    out = np.empty((len(x), axes.shape[1] + 2), np.float32)
    for start in range(0, len(x), 1024):  # so that the bytes become floats inside the cache
        out[start : start + 1024, :-2] = x[start : start + 1024].astype(np.float32) @ axes - offset
    out[:, -2:] = centres - np.float32(0.5)
    return out
