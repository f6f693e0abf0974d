"""The range of one deep picture, unmoved by hot pixels and no-data, and its scaling to 8 bits."""

import numpy as np

FILLS = (9999, 32767, 65535, 99999, 2**31, 2**32)  # as float32 has them
FEW = 4  # the pixels that a hot one touches when a picture is reduced


def without(values: np.ndarray, no_data: float, mark: float = np.nan) -> np.ndarray:
    """Return the values with `mark` for `no_data`."""
    with np.errstate(over="ignore"):
        missing = values == no_data
    return np.where(missing, np.float32(mark), values) if missing.any() else values


def measured(pixels: np.ndarray) -> np.ndarray:
    """Return the values as uint8, uint16, int16 or float32.

    Files often do not declare their no-data value. One far below the rest, such as -9999, becomes NaN. A usual one far
    above, such as 65535, may also be saturation, so it becomes infinity, which is white and sets no range either.
    """
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype == bool:
        return np.where(pixels, np.uint8(255), np.uint8(0))
    if pixels.dtype.kind == "f":
        with np.errstate(over="ignore"):
            pixels = pixels.astype(np.float32)
        pixels[np.abs(pixels) > 9e19] = np.nan
    low, high = float(np.fmin.reduce(pixels, None)), float(np.fmax.reduce(pixels, None))
    if pixels.dtype.kind != "f" and low >= 0 and high in range(257, 2**16, 257) and not (pixels % 257).any():
        return (pixels >> 8).astype(np.uint8)  # widened from 8 bits, however dark it is

    if (low <= -999 or np.float32(high) in FILLS) and (rest := pixels[(pixels > low) & (pixels < high)]).size:
        least, most = float(rest.min()), float(rest.max())
        if np.float32(high) in FILLS and most < high / 4 and (pixels == high).sum() > FEW:
            pixels, high = without(pixels, high, np.inf), most
        if low <= -999 and least - low > high - least:
            pixels = without(pixels, low)
    if pixels.dtype.kind == "f" or low < -(2**15) or high >= 2 ** (15 if low < 0 else 16):
        return pixels.astype(np.float32, copy=False)
    return pixels.astype(np.int16 if low < 0 else np.uint16, copy=False)


def span(plane: np.ndarray, reach: float = 0) -> tuple[float, float] | None:
    """Return the least and greatest of (H, W), less a few lone values over `reach` widths from the rest."""
    import cv2

    plane = plane.astype(np.float32)
    valid = np.isfinite(plane)
    values = plane[valid]
    if not values.size:
        return None
    few = min(FEW + values.size // 1000, values.size // 2)
    low, middle, high = np.partition(values, at := [few, values.size // 2, -1 - few])[at]
    patches = cv2.medianBlur(np.where(valid, plane, middle), 3)
    low, high = min(low, patches.min()), max(high, patches.max())
    margin = reach * (high - low)
    values = values[(values >= low - margin) & (values <= high + margin)]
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
    lows, highs = zip(*(span(plane, 0.25) or (0, 0) for plane in np.moveaxis(pixels, 2, 0)), strict=True)
    return depth_range(min(lows), max(highs), pixels.dtype.kind == "f")


def eight_bit(pixels: np.ndarray, ranges: list[tuple[float, float]] | None = None) -> np.ndarray:
    """Scale (H, W, C) from a range for each channel, or from the picture's own. No-data is black."""
    if pixels.dtype == np.uint8:
        return pixels
    low, high = np.array(ranges or [own_range(pixels)], np.float32).T
    values, whole = pixels.astype(np.float32), (high - low).min() >= 256  # whole levels go as a shift takes them
    if whole:
        np.rint(values, values)
    values -= low
    values *= (256 if whole else 255) / (high - low)
    if not whole:
        np.rint(values, values)
    return np.nan_to_num(values.clip(0, 255, values), copy=False).astype(np.uint8)
