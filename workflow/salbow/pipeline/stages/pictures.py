"""The pixels of a shard, at the size that a recipe works at. No other stage opens a picture's file."""

from pathlib import Path
from typing import Any

import numpy as np

from salbow.errors import SalbowError
from salbow.fingerprints import digest
from salbow.pictures import UnreadablePicture, decode, extent, rgb
from salbow.tables import names
from salbow.vision.comparison import LEAST, thumbnail


def run(files: dict[str, Any], size: int) -> dict[str, Any]:
    """The bytes that are decoded are the ones that were hashed, so nothing is stored under another's digest."""
    pixels, thumbnails, notes, unreadable = {}, [], dict[str, str](), {}
    for name, file in files.items():
        if digest(content := Path(file).read_bytes()) != name:
            raise SalbowError(f"{file} changed while the run was under way. Run the same command again.")
        try:
            pixels[name], note = decode(content, size)
        except UnreadablePicture as error:
            unreadable[name] = error.reason
        else:
            thumbnails.append(thumbnail(rgb(pixels[name] if size >= LEAST else decode(content, LEAST).pixels)))
            notes |= {name: note} if note else {}
    extents = {name: extent(values) for name, values in pixels.items()}
    found = {"files": list(files.items()), "found": [unreadable, notes, extents], "pictures": len(files)}
    return {"digests": names(list(pixels)), "thumbnails": np.array(thumbnails), **pixels, **found}
