"""Pictures in folders, labelled by the folders' names."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from salbow.datasets.dataset import Dataset, Picture, Role
from salbow.datasets.names import role_named
from salbow.errors import SalbowError
from salbow.pictures import SUFFIXES

HIDDEN = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN", "Thumbs.db", "desktop.ini")


def is_picture(name: str) -> bool:
    return name[name.rfind(".") :].lower() in SUFFIXES


def walk(folder: Path, ignore: Path | None = None) -> Iterator[str]:
    """Yield the visible files under `folder` in order, as relative names with forward slashes.

    Links are followed, except into `ignore` or back to a folder that they lie in.
    """

    def visit(path: str, prefix: str, closed: frozenset[str]) -> Iterator[str]:
        with os.scandir(path) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            if entry.name.startswith(HIDDEN):
                continue
            if not entry.is_dir():
                yield prefix + entry.name
            elif (real := os.path.realpath(entry)) not in closed:
                yield from visit(entry.path, f"{prefix}{entry.name}/", closed | {real})

    real = folder.resolve()
    return visit(str(folder), "", frozenset(map(str, [real, *real.parents, (ignore or real).resolve()])))


def list_pictures(paths: Iterable[str | Path]) -> Iterator[Path]:
    """Yield the pictures under each folder, and every other path as it is, so that a bad one is reported."""
    for path in map(Path, paths):
        if path.is_dir():
            yield from (path / name for name in walk(path) if is_picture(name))
        else:
            yield path


Tree = dict[str, list[str]]  # each picture's name, and the folders above it that are still to be explained


def read_folder(folder: Path, *, excluded: Callable[[str], bool], ignore: Path | None, classes: bool) -> Dataset:
    """Read `class/picture`, `split/class/picture` or `class/split/picture`.

    Any of them may lie in wrapper folders, and the pictures may lie deeper.
    """
    files = [name for name in walk(folder, ignore) if not excluded(name)]
    tree = _unwrap({name: name.split("/")[:-1] for name in files if is_picture(name)})
    others = Counter(Path(name).suffix.lower() or "no extension" for name in files if name not in tree)
    kinds = ", ".join(f"{suffix} ({count})" for suffix, count in others.most_common(5))
    if not tree:
        raise SalbowError(
            f"No pictures in {folder}{f', only {kinds}' if kinds else ''}. "
            "Put JPEG, PNG, TIFF, BMP, GIF or WebP files in a folder for each class."
        )

    places = _split_above_classes(tree) or _split_inside_classes(tree)
    if not classes:
        places = {name: places.get(name, ("", ())) for name in tree}
    elif not places:
        places = {name: (folders[0], ()) for name, folders in tree.items() if folders}
        if all(map(role_named, {label for label, _ in places.values()})):
            raise SalbowError(
                f"The pictures in {folder} are not in class folders. Make a folder for each class, "
                "or give a table of paths and labels instead, with --images for this folder."
            )
    return Dataset(
        [Picture(f"{folder}/{name}", name, (label,), roles) for name, (label, roles) in sorted(places.items())],
        skipped=[(name, "not in a class folder") for name in tree if name not in places],
        notes=[f"Files that are not pictures were left out: {kinds}."] if kinds else [],
    )


def _tops(tree: Tree) -> set[str]:
    return {folders[0] for folders in tree.values() if folders}


def _nested(tree: Tree) -> bool:
    return 2 * sum(map(bool, tree.values())) > len(tree)


def _unwrap(tree: Tree, classes: Iterable[str] = ()) -> Tree:
    """Step into the only folder, for as long as it holds folders of pictures and is not a known class."""
    while len(tops := _tops(tree)) == 1 and tops.isdisjoint(classes):
        inner = {name: folders[1:] for name, folders in tree.items()}
        if not _nested(inner):
            break
        tree = inner
    return tree


def _split_above_classes(tree: Tree) -> dict[str, tuple[str, tuple[Role, ...]]]:
    branches: dict[str, Tree] = defaultdict(dict)
    for name, folders in tree.items():
        if folders:
            branches[folders[0]][name] = folders[1:]
    roles = {top: role for top in branches if (role := role_named(top))}
    training = [top for top, role in roles.items() if role == "train" and _nested(branches[top])]
    # Among other deep folders, and with no partner, `train` is a class: the vehicle.
    if not training or (len(roles) == 1 and sum(map(_nested, branches.values())) > 1):
        return {}
    classes = _tops(_unwrap(branches[training[0]]))
    return {
        name: (folders[0], (role,))
        for top, role in roles.items()
        for name, folders in _unwrap(branches[top], classes).items()
        if folders
    }


def _split_inside_classes(tree: Tree) -> dict[str, tuple[str, tuple[Role, ...]]]:
    places: dict[str, tuple[str, tuple[Role, ...]]] = {}
    for name, folders in tree.items():
        if len(folders) > 1 and (role := role_named(folders[1])):
            places[name] = folders[0], (role,)
        elif folders:
            return {}
    return places
