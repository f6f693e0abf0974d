"""`salbow filter`."""

import csv
import functools
import io
import itertools
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, PngImagePlugin

from salbow.commands.marks import KEY, mark_of
from salbow.cores import in_order
from salbow.datasets.folder import list_pictures
from salbow.datasets.names import folded
from salbow.errors import SalbowError
from salbow.features.views import viewer
from salbow.files import atomic, write_whole
from salbow.fingerprints import fingerprint
from salbow.pictures import UnreadablePicture
from salbow.recipe import Block, Diffusion, load_recipe
from salbow.settings import assignments
from salbow.spreadsheet import unguarded, write_rows

# Tm and TM would be one file name where letter case does not count.
_ENDINGS = {"saliency": "-saliency.png", "Tm": "-Tm-middle.png", "TM": "-TM-final.png"}
_HEADER = ["path", "stem", "lambda", "Tm_steps", "TM_steps", "error"]


def filter_pictures(paths: list[Path], out: Path, changes: list[str], cores: int | None) -> None:
    """With the size and settings of the recipe `multiscale`. lambda.csv says which files belong to which picture."""
    block, earlier = load_recipe("multiscale", assignments(changes)).blocks()[0], _earlier(table := out / "lambda.csv")
    files = {file: stem for file in out.resolve().glob("*") if (stem := _stem(file.name))}
    marks, listed = {file: mark_of(file) for file in files}, {row[1] for row in earlier}
    ours = {file for file, stem in files.items() if marks[file] or stem in listed}
    pictures = {_mark(path): path for path in list_pictures(paths) if path.parent.resolve() / path.name not in ours}

    owners = defaultdict(set)
    for file, stem in files.items():
        owners[folded(stem)].add(marks[file])
    own = {marks[file]: stem for file, stem in files.items() if len(owners[folded(stem)]) == 1}
    fresh = functools.cache(functools.partial(_free_stems, set(owners)))
    jobs = [(path, own.get(mark) or next(fresh(path.stem))) for mark, path in pictures.items()]

    rows = list(in_order(functools.partial(_filter, block, out), jobs, cores))
    failures = [f"{row[0]}: {row[-1]}" for row in rows if row[-1]]
    if len(failures) == len(rows):
        raise SalbowError(failures[0] if failures else "There is no picture to filter.")
    stems, names = {folded(row[1]) for row in rows}, {row[0] for row in rows}
    kept = [row for row in earlier if (folded(row[1]) not in stems if row[1] else row[0] not in names)]
    write_rows(text := io.StringIO(), [_HEADER, *kept, *rows])
    write_whole(table, text.getvalue().encode(errors="surrogateescape"))
    print(*failures, f"Filtered: {len(rows) - len(failures)}. Lambda and the steps are in {table}", sep="\n")


def _earlier(table: Path) -> list[list[str]]:
    """The rows of the runs before."""
    if not os.path.lexists(table):
        return []
    text = table.read_bytes().decode(errors="surrogateescape") if table.is_file() else ""
    if text.startswith(",".join(_HEADER) + "\n"):
        _, *rows = csv.reader(io.StringIO(text, newline=""))
        if all(len(row) == len(_HEADER) for row in rows):
            return [list(map(unguarded, row)) for row in rows]
    raise SalbowError(f"--out would overwrite {table}, which 'filter' did not write. Give another folder.")


def _stem(name: str) -> str:
    return next((name[: -len(end)] for end in _ENDINGS.values() if name.lower().endswith(end.lower())), "")


def _mark(picture: Path) -> str:
    """Which picture a file was made from, without giving its path away."""
    return f"filter {fingerprint(os.path.realpath(picture.parent), picture.name)}"


def _free_stems(taken: set[str], stem: str) -> Iterator[str]:
    for name in itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2))):
        if folded(name) not in taken:
            taken.add(folded(name))
            yield name


def _filter(block: Block, out: Path, job: tuple[Path, str]) -> list[str]:
    (path, stem), text = job, PngImagePlugin.PngInfo()
    try:
        views = viewer(path)(block)
    except UnreadablePicture as error:
        return [str(path), "", "", "", "", error.reason]
    made = views.scales(block.part(Diffusion)) | {"saliency": views.attention}
    text.add_text(KEY, _mark(path))
    for name, ending in _ENDINGS.items():
        with atomic(out / f"{stem}{ending}") as partial:
            Image.fromarray(made[name]).save(partial, "PNG", compress_level=1, pnginfo=text)
    return [str(path), stem, f"{views.lam:.2f}", *map(str, made["steps"]), ""]
