"""A small made-up set: objects cut from scikit-image's photographs, on cluttered backgrounds."""

from pathlib import Path

import numpy as np

from salbow.datasets.dataset import Dataset, Picture, Role
from salbow.files import atomic
from salbow.fingerprints import digest

# The photograph, and the centre and radius of the object in it.
_OBJECTS = {
    "astronaut": ("astronaut", 225, 125, 105),
    "cat": ("chelsea", 240, 160, 125),
    "cup": ("coffee", 290, 165, 150),
    "helmet": ("astronaut", 385, 420, 90),
    "rocket": ("rocket", 322, 270, 140),
}
_BACKGROUNDS = ("brick", "grass", "gravel", "hubble_deep_field", "immunohistochemistry")
_ROLES: list[Role] = [*("train",) * 10, *("val",) * 4, *("test",) * 10]
_SIDE = 160
_NOTE = (
    "This is a made-up set: objects cut from scikit-image's photographs, pasted on clutter. It shows that every "
    "stage runs. Its scores say nothing about real pictures."
)


def demo_dataset(folder: Path, *, imagined: bool = False) -> Dataset:
    """The pictures are made in `folder` if they are not there. If only `imagined`, names stand for their contents."""
    names = {f"{label}/{n:02}.png": (label, role) for label in _OBJECTS for n, role in enumerate(_ROLES)}
    pictures = [Picture(str(folder.absolute() / n), n, (label,), (role,)) for n, (label, role) in names.items()]
    if not all(Path(picture.path).exists() for picture in pictures):
        if imagined:
            pictures = [picture._replace(digest=digest(picture.name.encode())) for picture in pictures]
        else:
            _paint(pictures)
    return Dataset(pictures, notes=[_NOTE])


def _paint(pictures: list[Picture]) -> None:
    import cv2
    import skimage.data
    from PIL import Image

    from salbow.pictures import read_image

    random = np.random.default_rng(0)
    photos = {n: read_image(getattr(skimage.data, n)()) for n in {*_BACKGROUNDS, *(o[0] for o in _OBJECTS.values())}}
    for picture in pictures:
        (name, x, y, radius), (top, left) = _OBJECTS[picture.labels[0]], random.integers(0, 512 - _SIDE, 2)
        clutter = photos[random.choice(_BACKGROUNDS)][top : top + _SIDE, left : left + _SIDE] * 0.5 + random.uniform(
            20, 60, 3
        )
        size, centre = random.uniform(32, 52), random.uniform(56, _SIDE - 56, 2)
        move = cv2.getRotationMatrix2D((x, y), random.uniform(-25, 25), size / radius)
        move[:, 2] = move[:, 2] + centre - (x, y)
        subject = cv2.warpAffine(cv2.blur(photos[name], (3, 3)), move, (_SIDE, _SIDE)) * random.uniform(0.8, 1.2, 3)
        distance = np.hypot(*(np.indices((_SIDE, _SIDE)) - centre[::-1, None, None]))
        inside = ((size - distance) / 3).clip(0, 1)[..., None]
        with atomic(Path(picture.path)) as partial:
            Image.fromarray((inside * subject + (1 - inside) * clutter).clip(0, 255).astype(np.uint8)).save(
                partial, "PNG"
            )
