"""One range a channel for a whole set of pictures, and the channels as 8-bit RGB, three at a time."""

import math
from collections.abc import Iterable, Sequence
from typing import TypedDict

import numpy as np

from salbow.errors import SalbowError
from salbow.pictures.ranges import depth_range, eight_bit, span
from salbow.pictures.stored import UnreadablePicture

Levels = tuple[tuple[float, float], ...]  # black and white of each channel; empty for 8-bit grey and RGB
STRAYS = 0.02  # the share of pictures that may pass each end of the range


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
    if 2 * len(deep) < len(extents):  # a few among 8-bit pictures, which they should look like
        low, high = depth_range(joint[0], np.nextafter(joint[1], 0).item(), not all(e["whole"] for e in deep))
        return ((float(low), float(joint[1] if high % 1 else high)),) * n_channels
    own = [_rounded(*bound) if bound else joint for bound in bounds]
    # Channels of much the same range share it, which keeps a photograph's colours.
    return tuple(joint if 2 * (high - low) >= joint[1] - joint[0] else (low, high) for low, high in own)


def _scale(picture: Extent) -> str:
    top = max((s[1] for s in picture["spans"] if s and s[0] < s[1]), default=math.nan)
    if picture["whole"]:
        return "whole values past 255" if top > 255 else ""
    return "fractions up to 1" if (top <= 1 and any(s and s[1] % 1 for s in picture["spans"])) or top == 1 else ""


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
    strays = int(STRAYS * len(known))
    return float(lows[strays]), float(highs[-1 - strays])


def _rounded(low: float, high: float) -> tuple[float, float]:
    """Widen to multiples of a power of two that is about half the width. Values just past one do not count."""
    if low == high:
        low, high = min(low, 0), max(high, 0) or float(low == 0)
    slack = (high - low) / 32
    low, high = low + slack, high - slack
    low = 0 if 0 < low < high / 2 else low
    step = 2.0 ** math.ceil(math.log2(high - low) - 1)
    return math.floor(low / step) * step, math.ceil(high / step) * step


def _triples(n_channels: int) -> list[list[int]]:
    """Those that are left over are each shown alone, in grey."""
    whole = n_channels - n_channels % 3
    return [[c, c + 1, c + 2] for c in range(0, whole, 3)] + [[c] for c in range(whole, n_channels)]


def n_triples(levels: Levels) -> int:
    return len(_triples(len(levels) or 3))


def rgb(pixels: np.ndarray, levels: Levels = (), triple: int = 0) -> np.ndarray:
    """Return one triple of the channels of (H, W, C) as new uint8 (H, W, 3). With no levels, judge it by itself."""
    import cv2

    n_channels = pixels.shape[2]
    if levels and n_channels != len(levels):
        if not {n_channels, len(levels)} <= {1, 3}:
            raise UnreadablePicture(f"the training pictures have {len(levels)} channels, and this has {n_channels}")
        levels, n_channels = (levels * 3)[:3], 3
        pixels = np.broadcast_to(pixels, (*pixels.shape[:2], 3))
    shown = _triples(n_channels)[triple]
    pixels = eight_bit(pixels[..., shown[0] : shown[-1] + 1], [levels[c] for c in shown if levels])
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if len(shown) == 1 else np.array(pixels, order="C")
