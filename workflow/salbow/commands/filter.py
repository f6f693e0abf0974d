"""`salbow filter`."""

from collections import Counter
from pathlib import Path

from PIL import Image

from salbow.cores import in_order
from salbow.datasets.folder import list_pictures
from salbow.errors import SalbowError
from salbow.features.attention import UNIT, attention
from salbow.features.framing import framed
from salbow.features.scales import diffused
from salbow.files import atomic
from salbow.pictures import UnreadablePicture
from salbow.recipe import Diffusion, load_recipe
from salbow.settings import assignments
from salbow.spreadsheet import write_rows
from salbow.vision.edges import estimate_lambda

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

    def work(job: tuple[Path, str]) -> list[object]:
        path, stem = job
        try:
            picture = framed(path, recipe)
        except UnreadablePicture as error:
            return [path, "", "", "", "", error.reason]
        saliency = attention(picture)
        lam = estimate_lambda(picture, saliency * UNIT)
        made = diffused(picture, saliency * UNIT, lam, recipe.part(Diffusion)) | {"saliency": saliency}
        for name, ending in _ENDINGS.items():
            with atomic(out / f"{stem}{ending}") as partial:
                Image.fromarray(made[name]).save(partial, "PNG", compress_level=1)
        return [path, stem, f"{lam:.2f}", *made["steps"], ""]

    rows = list(in_order(work, zip(pictures, stems, strict=True), cores, fork=True))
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
