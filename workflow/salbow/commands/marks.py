"""The mark in each PNG that a command writes, by which it later tells its own files from people's."""

import contextlib
from pathlib import Path

from PIL import PngImagePlugin

KEY = "salbow"


def mark_of(path: Path) -> str:
    """Empty for any other file."""
    with contextlib.suppress(OSError, SyntaxError, ValueError):  # Pillow's errors for what is no sound PNG
        if path.is_file():
            with PngImagePlugin.PngImageFile(path) as picture:
                return str(picture.info.get(KEY, ""))
    return ""
