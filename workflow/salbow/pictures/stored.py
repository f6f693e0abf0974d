"""What every decoder returns or raises, and the limits that it checks before it allocates."""

from typing import NamedTuple

import numpy as np

from salbow.errors import SalbowError

MAX_PIXELS, MAX_CHANNELS, MAX_PAGES, MAX_VALUES = 200_000_000, 512, 20_000, 1_000_000_000
TOO_LARGE = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"
CORRUPT = "truncated or corrupt"
PROJECTED = "A stack in depth or time is reduced to each pixel's brightest value (a maximum projection)."
FIRST_FRAME = "Of an animation or a document of several pages, the first picture is used."


class Stored(NamedTuple):
    pixels: np.ndarray  # (H, W, C)
    alpha: np.ndarray | None = None  # (H, W)
    orientation: int = 1  # as in EXIF
    note: str = ""
    shape: tuple[int, int] | None = None  # the full height and width, where the decoder may have reduced them


class UnreadablePicture(SalbowError):
    """Takes the file's name, if it is known, and the bare `reason`, for tables that name the file already."""

    @property
    def reason(self) -> str:
        return str(self.args[-1])

    def __str__(self) -> str:
        return ": ".join(self.args)


def check_size(height: int, width: int, channels: int = 1, pages: int = 1) -> None:
    if height * width > MAX_PIXELS:
        raise UnreadablePicture(TOO_LARGE)
    if channels > MAX_CHANNELS:
        raise UnreadablePicture(f"{channels:,} channels, past the limit of {MAX_CHANNELS}")
    if pages > MAX_PAGES:
        raise UnreadablePicture(f"{pages:,} pages, past the limit of {MAX_PAGES:,}")
    if height * width * channels * pages > MAX_VALUES:
        raise UnreadablePicture(f"its pages and channels pass the limit of {MAX_VALUES:,} values")


def reduced_shape(shape: tuple[int, ...], size: int | None) -> tuple[int, int]:
    scale = min(1, size / max(shape[:2])) if size else 1
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))
