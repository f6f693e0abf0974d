"""One range a channel for a whole set of pictures, and the channels as 8-bit RGB, three at a time."""

import math
from collections.abc import Iterable, Sequence
from typing import TypedDict

import numpy as np

from salbow.errors import SalbowError
from salbow.pictures.ranges import depth_range, eight_bit, span
from salbow.pictures.stored import UnreadablePicture

Levels = tuple[tuple[float, float], ...]  # black and white of each channel; empty for 8-bit grey and RGB
STRAYS = 50  # one picture in so many may pass each end of the range
ALONE = 8  # up to so many bands are each shown alone as well


class Extent(TypedDict):
    channels: int
    whole: bool  # whether the values are integers
    spans: list[list[float] | None]  # of each channel, with None for no data; empty for 8 bits


def extent(pixels: np.ndarray) -> Extent:
    spans = [] if pixels.dtype == np.uint8 else map(span, np.moveaxis(pixels, 2, 0))
    return Extent(channels=pixels.shape[2], whole=pixels.dtype.kind != "f", spans=[s and list(s) for s in spans])


def choose_levels(extents: Iterable[Extent], names: Sequence[str] = ()) -> Levels:
    """Return the levels of a set. Its 8-bit pictures keep their own. With `names`, an error points at pictures."""
    extents = list(extents)
    counts = [3 if e["channels"] == 1 else e["channels"] for e in extents]
    _refuse_mixture(["1 or 3 channels" if n == 3 else f"{n} channels" for n in counts], names)
    _refuse_mixture([_scale(e) for e in extents], names)
    deep = [e for e in extents if any(e["spans"])]
    if not deep:
        return ((0.0, 256.0),) * counts[0] if counts and counts[0] != 3 else ()

    n_channels = max(e["channels"] for e in extents)
    bounds = [_bounds([e["spans"][c % e["channels"]] for e in deep]) for c in range(n_channels)]
    lows, highs = zip(*filter(None, bounds), strict=True)
    joint = _rounded(min(lows), max(highs))
    if joint in ((0, 1), (0, 256)) and all(map(_is_photograph, deep)):
        return ()
    if 2 * len(deep) < len(extents):  # a few among 8-bit pictures, which they should look like
        low, high = depth_range(joint[0], joint[1] - (joint[1] >= 256), not all(e["whole"] for e in deep))
        return ((float(low), float(high)),) * (1 if n_channels == 3 else n_channels)  # one range gives one view
    own = [_rounded(*bound) if bound else joint for bound in bounds]
    # Channels of much the same range share it, which keeps a photograph's colours.
    return tuple(joint if 2 * (high - low) >= joint[1] - joint[0] else (low, high) for low, high in own)


def _ends(picture: Extent) -> tuple[float, float]:
    values = [value for pair in picture["spans"] for value in pair or ()]
    return min(values, default=0), max(values, default=0)


def _is_photograph(picture: Extent) -> bool:
    """Whether it is RGB in floats up to 1 or up to 255, which need no levels and may be mixed."""
    low, high = _ends(picture)
    return picture["channels"] == 3 and not picture["whole"] and low >= 0 and (high <= 1.001 or 16 <= high < 320)


def _scale(picture: Extent) -> str:
    low, high = _ends(picture)
    if picture["whole"]:
        return "whole numbers" * (high > 16)
    return "fractions up to 1" * (0 <= low < high <= 1)


def _refuse_mixture(kinds: list[str], names: Sequence[str]) -> None:
    if len(found := sorted(set(kinds) - {""})) > 1:
        examples = {kind: f" (such as {name})" for kind, name in zip(kinds, names, strict=False)}
        parts = [f"{kinds.count(kind)} with {kind}{examples.get(kind, '')}" for kind in found]
        raise SalbowError(f"The pictures cannot be compared: {', '.join(parts)}. Export them alike, or train apart.")


def _bounds(spans: list[list[float] | None]) -> tuple[float, float] | None:
    known = [s for s in spans if s]
    if not (known := [s for s in known if s[0] < s[1]] or known):  # blank pictures count only if all are blank
        return None
    lows, highs = np.sort(known, axis=0).T
    strays = (len(known) + STRAYS - 10) // STRAYS  # one of ten, too
    return float(lows[strays]), float(highs[-1 - strays])


def _rounded(low: float, high: float) -> tuple[float, float]:
    """Widen to powers of two, or far from zero to multiples of one."""
    if low == high:
        low, high = min(low, 0), max(high, 0) or float(low == 0)
    if low > high / 2 or high < low / 2:
        step = _power(high - low) / 2
        return math.floor(low / step) * step, math.ceil(high / step) * step
    slack = (high - low) / 16  # so that values which just pass an end do not double it
    low, high = low + slack, high - slack
    return -_power(max(-low, high / 8)) if low < 0 else 0.0, _power(max(high, -low / 8)) if high > 0 else 0.0


def _power(value: float) -> float:
    return 2.0 ** math.ceil(math.log2(value))


def _triples(n_channels: int) -> list[list[int]]:
    """A band that is shown as blue is a ninth of what a grey descriptor sees, so bands are also shown alone."""
    triples = [[c, c + 1, c + 2] for c in range(0, n_channels - 2, 3)]
    if 3 <= n_channels <= ALONE:
        return triples[:1] + [[c] for c in range(n_channels)]
    return triples + [[c] for c in range(3 * len(triples), n_channels)]


def n_triples(levels: Levels) -> int:
    return len(_triples(len(levels) or 1))


def fits(pixels: np.ndarray, levels: Levels) -> bool:
    """Grey and colour stand in for each other."""
    return len(levels) in (0, pixels.shape[2]) or {pixels.shape[2], len(levels)} <= {1, 3}


def rgb(pixels: np.ndarray, levels: Levels = (), triple: int = 0) -> np.ndarray:
    """Return one triple of the channels of (H, W, C) as new uint8 (H, W, 3). With no levels, judge it by itself."""
    import cv2

    n_channels = pixels.shape[2]
    if levels and n_channels != len(levels):
        if not fits(pixels, levels):
            trained = "1 or 3" if len(levels) in (1, 3) else len(levels)
            raise UnreadablePicture(f"the training pictures have {trained} channels, and this has {n_channels}")
        levels, n_channels = (levels * 3)[:3], 3
        pixels = np.broadcast_to(pixels, (*pixels.shape[:2], 3))
    shown = _triples(n_channels)[triple]
    pixels = eight_bit(pixels[..., shown[0] : shown[-1] + 1], [levels[c] for c in shown if levels])
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if len(shown) == 1 else np.array(pixels, order="C")
