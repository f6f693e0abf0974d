"""The range of one deep picture, unmoved by hot pixels and no-data, and its scaling to 8 bits."""

import numpy as np

SATURATED = 65535


def without(values: np.ndarray, no_data: float) -> np.ndarray:
    """Return the values with NaN for `no_data`."""
    with np.errstate(over="ignore"):
        missing = values == no_data
    return np.where(missing, np.float32("nan"), values) if missing.any() else values


def measured(pixels: np.ndarray) -> np.ndarray:
    """Return the values as uint8, uint16, int16 or float32, with NaN for what cannot be a measurement."""
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype == bool:
        return np.where(pixels, np.uint8(255), np.uint8(0))
    if pixels.dtype.kind == "f":
        with np.errstate(over="ignore"):
            pixels = pixels.astype(np.float32)
        pixels[np.abs(pixels) > 1e30] = np.nan
    low, high = float(np.fmin.reduce(pixels, None)), float(np.fmax.reduce(pixels, None))
    if low <= -999 and low < high and 0 < high - (least := float(pixels[pixels > low].min())) < least - low:
        pixels = without(pixels, low)  # far below all else, such as -9999
    if pixels.dtype.kind == "f" or low < -(2**15) or high >= 2 ** (15 if low < 0 else 16):
        return pixels.astype(np.float32, copy=False)
    pixels = pixels.astype(np.int16 if low < 0 else np.uint16, copy=False)
    widened = low >= 0 and high > 256 and high % 257 == 0 and not (pixels % 257).any()
    return (pixels >> 8).astype(np.uint8) if widened else pixels


def span(plane: np.ndarray) -> tuple[float, float] | None:
    """Return the least and greatest values of (H, W), but for a few lone ones far from the rest."""
    import cv2

    plane = plane.astype(np.float32)
    valid = np.isfinite(plane)
    if (full := plane == SATURATED).any():  # a fill value, if nothing else comes near; reducing has blurred its edge
        rest = valid & ~cv2.dilate(full.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
        if rest.any() and plane[rest].min() < plane[rest].max() < 2**14:
            valid = rest
    values = plane[valid]
    if not values.size:
        return None
    few = min(4 + values.size // 1000, values.size // 2)
    low, middle, high = np.partition(values, at := [few, values.size // 2, -1 - few])[at]
    patches = cv2.medianBlur(np.where(valid, plane, middle), 3)
    low, high = min(low, patches.min()), max(high, patches.max())
    reach = (high - low) / 4
    values = values[(values >= low - reach) & (values <= high + reach)]
    return float(values.min()), float(values.max())


def depth_range(low: float, high: float, fractions: bool) -> tuple[float, float]:
    """Guess black and white from the values, since files do not say how many bits are in use."""
    if low < 0 or high >= 2**16 or (fractions and high < 16):
        return min(low, 0), max(high, 1)
    if low >= 2**16 - 2**12:  # twelve bits in sixteen, stored with zero as white
        return 2**16 - 2**12, 2**16
    if fractions and high < 320:  # 8-bit levels that overshot in resampling or sharpening
        return 0, 256
    return 0, next(2**bits for bits in (8, 10, 12, 14, 16) if high < 2**bits)


def own_range(pixels: np.ndarray) -> tuple[float, float]:
    """Return one black and white for all channels of (H, W, C)."""
    lows, highs = zip(*(span(plane) or (0, 0) for plane in np.moveaxis(pixels, 2, 0)), strict=True)
    return depth_range(min(lows), max(highs), pixels.dtype.kind == "f")


def eight_bit(pixels: np.ndarray, ranges: list[tuple[float, float]] | None = None) -> np.ndarray:
    """Scale (H, W, C) from a range for each channel, or from the picture's own. No-data is black."""
    if pixels.dtype == np.uint8:
        return pixels
    low, high = np.array(ranges or [own_range(pixels)], np.float32).T
    values = pixels.astype(np.float32)
    if (high - low).min() >= 256:  # whole levels, which a shift would give
        values = (np.rint(values) - low) * (256 / (high - low))
    else:
        values = np.rint((values - low) * (255 / (high - low)))
    return np.fmin(np.fmax(values, 0), 255).astype(np.uint8)
