"""What a page is made of. Every string is plain text, which the template escapes."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import cv2
import numpy as np

from salbow.datasets.dataset import Picture
from salbow.features.views import Views

Show = Callable[[Picture], Views]


class Table(NamedTuple):
    name: str  # of its CSV file
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    shaded: bool = False  # each count by its share of its row

    @property
    def numeric(self) -> list[bool]:
        """Whether each column holds only numbers."""
        return [not any(str(c).strip("+-.0123456789") for c in column) for column in zip(*self.rows, strict=True)]


class Tile(NamedTuple):
    source: str  # a data URI
    caption: str


@dataclass
class Section:
    title: str
    text: str = ""
    table: Table | None = None
    plot: str = ""  # a data URI
    strips: list[list[Tile]] = field(default_factory=list)
    code: str = ""


def data_uri(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def tile(picture: np.ndarray, caption: str) -> Tile:
    """From RGB or grey, in levels of 0..255."""
    pixels = np.rint(picture).clip(0, 255).astype(np.uint8)
    jpeg = cv2.imencode(".jpg", pixels[..., ::-1] if pixels.ndim == 3 else pixels, [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
    return Tile(data_uri("jpeg", jpeg.tobytes()), caption)


def percent(share: float | None, sign: str = "", digits: int = 2) -> str:
    return "" if share is None or np.isnan(share) else f"{100 * share:{sign}.{digits}f}"
