"""The saliency map I_s of the diffusion paper's section 2.2."""

import cv2
import numpy as np

from salbow.errors import SalbowError
from salbow.vision.context_aware import context_aware
from salbow.vision.histogram_contrast import histogram_contrast

_METHODS = {
    "both": (histogram_contrast, context_aware),
    "hc": (histogram_contrast,),
    "context": (context_aware,),
}


def saliency_map(image: np.ndarray, method: str = "both") -> np.ndarray:
    """The saliency of a uint8 (H, W, 3) RGB or (H, W) grey picture: float32 (H, W) in [0, 2].

    `method` is "hc" (histogram contrast), "context" (context-aware) or "both": the mean of the two, each in
    [0, 1]. The result is stretched to fill [0, 2]. A map with no range, as of a picture of one colour, is 1
    everywhere: the value that neither strengthens nor weakens a gradient in equation 8.
    """
    if method not in _METHODS:
        raise SalbowError(f"There is no saliency method {method!r}. Choose from: {', '.join(_METHODS)}.")
    if image.dtype != np.uint8 or image.ndim < 2 or image.shape[2:] not in ((), (3,)) or not image.size:
        raise SalbowError(
            f"Saliency needs uint8 pixels shaped (H, W, 3) or (H, W), not {image.dtype} {image.shape}. "
            "salbow.read_image gives those."
        )
    rgb = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if image.ndim == 2 else np.ascontiguousarray(image)
    total = np.zeros(image.shape[:2], np.float32)
    for measure in _METHODS[method]:
        total += _stretch(measure(rgb))
    return 2 * _stretch(total)


def _stretch(values: np.ndarray) -> np.ndarray:
    """To [0, 1]. A range that is only rounding error gives 1/2."""
    low, high = values.min(), values.max()
    return (values - low) / (high - low) if high - low > 1e-5 * high else np.full_like(values, 0.5)
