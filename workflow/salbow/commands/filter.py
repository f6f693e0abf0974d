"""`salbow filter`."""

import functools
from collections import Counter
from pathlib import Path

from PIL import Image

from salbow.cores import in_order
from salbow.datasets.folder import list_pictures
from salbow.errors import SalbowError
from salbow.features.views import viewer
from salbow.files import atomic
from salbow.pictures import UnreadablePicture
from salbow.recipe import Block, Diffusion, load_recipe
from salbow.settings import assignments
from salbow.spreadsheet import write_rows

# Tm and TM would be one file name where letter case does not count.
_ENDINGS = {"saliency": "-saliency.png", "Tm": "-Tm-middle.png", "TM": "-TM-final.png"}


def filter_pictures(paths: list[Path], out: Path, changes: list[str], cores: int | None) -> None:
    """With the size and settings of the recipe `multiscale`. lambda.csv says which files belong to which picture."""
    recipe, seen = load_recipe("multiscale", assignments(changes)), Counter[str]()
    ours = tuple(_ENDINGS.values())
    pictures = [p for p in list_pictures(paths) if not (p.name.endswith(ours) and p.parent.resolve() == out.resolve())]
    stems = []
    for path in pictures:
        stem = path.stem
        while seen[stem.lower()]:
            stem = f"{path.stem}-{seen[path.stem.lower()] + 1}"
            seen[path.stem.lower()] += 1
        seen[stem.lower()] += 1
        stems.append(stem)

    rows = list(in_order(functools.partial(_filter, recipe.blocks()[0], out), zip(pictures, stems, strict=True), cores))
    failures = [f"{row[0]}: {row[-1]}" for row in rows if row[-1]]
    if len(failures) == len(rows):
        raise SalbowError(failures[0] if failures else "There is no picture to filter.")
    with (
        atomic(out / "lambda.csv") as partial,
        partial.open("w", encoding="utf-8", errors="surrogateescape") as file,
    ):
        write_rows(file, [("path", "stem", "lambda", "Tm_steps", "TM_steps", "error"), *rows])
    print(
        *failures,
        f"Filtered: {len(rows) - len(failures)}. Lambda and the steps are in {out / 'lambda.csv'}",
        sep="\n",
    )


def _filter(block: Block, out: Path, job: tuple[Path, str]) -> list[object]:
    path, stem = job
    try:
        views = viewer(path)(block)
    except UnreadablePicture as error:
        return [path, "", "", "", "", error.reason]
    made = views.scales(block.part(Diffusion)) | {"saliency": views.attention}
    for name, ending in _ENDINGS.items():
        with atomic(out / f"{stem}{ending}") as partial:
            Image.fromarray(made[name]).save(partial, "PNG", compress_level=1)
    return [path, stem, f"{views.lam:.2f}", *made["steps"], ""]
