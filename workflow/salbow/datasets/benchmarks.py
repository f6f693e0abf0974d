"""The papers' eight data sets: where each comes from, its official layout, and its protocol."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from salbow.datasets.dataset import Dataset, Picture, Role
from salbow.datasets.folder import is_picture, walk
from salbow.datasets.sources import SOURCES
from salbow.errors import SalbowError

FLOWERS17 = (
    *("daffodil", "snowdrop", "lily_of_the_valley", "bluebell", "crocus", "iris", "tiger_lily", "tulip"),
    *("fritillary", "sunflower", "daisy", "coltsfoot", "dandelion", "cowslip", "buttercup", "windflower"),
    "pansy",
)
MSRC_ROWS = {
    4: "aeroplane", 5: "cow", 6: "face", 7: "car", 8: "bike", 9: "sheep", 11: "sign", 13: "book", 14: "chair"
}  # fmt: skip
VOC_OBJECTS = {
    "bicycles": {"PASbicycle", "PASbicycleSide"},
    "cars": {"PAScar", "PAScarFrontal", "PAScarRear", "PAScarSide"},
    "motorbikes": {"PASmotorbike", "PASmotorbikeSide"},
    "people": {"PASperson", "PASpersonSitting", "PASpersonStanding", "PASpersonWalking"},
}
ROLES: tuple[Role, ...] = ("train", "val", "test")


class Row(NamedTuple):
    name: str
    labels: tuple[str, ...]
    roles: tuple[Role, ...] = ()  # in the official splits


@dataclass(frozen=True)
class Benchmark:
    title: str
    rows: Callable[[Path], list[Row]]
    size: int | None = None  # pictures in the whole set, where its own lists do not tell
    train: float | None = None  # pictures a class in a drawn split, or their share; None if all are official
    val: int = 0
    multilabel: bool = False
    notes: tuple[str, ...] = ()


def _class_folders(folder: Path, under: str = "") -> list[Row]:
    names = [name for name in walk(folder / under) if is_picture(name) and "/" in name]
    return [Row(under + name, (name.split("/")[0],)) for name in names]


def _people(folder: Path) -> list[Row]:
    return [
        Row(f"{under}/{name}", (label,))
        for under, label in [("no_bike_no_person", "no_person"), ("persons", "person")]
        for name in filter(is_picture, walk(folder / under))
    ]


def _msrcv2(folder: Path) -> list[Row]:
    under = "MSRC_ObjCategImageDatabase_v2/Images"
    return [
        Row(f"{under}/{name}", (MSRC_ROWS[int(match[1])],))
        for name in walk(folder / under)
        if (match := re.fullmatch(r"(\d+)_\d+_s\.bmp", name)) and int(match[1]) in MSRC_ROWS
    ]


def _matlab(path: Path) -> dict[str, list[int]]:
    from scipy.io import loadmat

    return {key: value.ravel().tolist() for key, value in loadmat(path).items() if not key.startswith("_")}


def _role_by_number(lists: dict[str, list[int]], keys: list[str]) -> dict[int, Role]:
    return {number: role for key, role in zip(keys, ROLES, strict=True) for number in lists[key]}


def _flowers17(folder: Path) -> list[Row]:
    lists = _matlab(folder / "datasplits.mat")
    splits = [_role_by_number(lists, [f"trn{k}", f"val{k}", f"tst{k}"]) for k in "123" if f"trn{k}" in lists]
    return [
        Row(f"jpg/image_{n:04}.jpg", (FLOWERS17[(n - 1) // 80],), tuple(split[n] for split in splits))
        for n in sorted(splits[0])
    ]


def _flowers102(folder: Path) -> list[Row]:
    roles = _role_by_number(_matlab(folder / "setid.mat"), ["trnid", "valid", "tstid"])
    labels = _matlab(folder / "imagelabels.mat")["labels"]
    return [Row(f"jpg/image_{n:05}.jpg", (f"{labels[n - 1]:03}",), (roles[n],)) for n in sorted(roles)]


def _lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text("latin-1").splitlines() if line.strip()]


def _indoor67(folder: Path) -> list[Row]:
    lists: dict[Role, str] = {"train": "TrainImages.txt", "test": "TestImages.txt"}
    return sorted(
        Row(f"Images/{name}", (name.split("/")[0],), (role,))
        for role, file in lists.items()
        for name in _lines(folder / file)
    )


def _voc2005(folder: Path) -> list[Row]:
    sets: dict[str, Role] = {"train": "train", "val": "train", "test2": "test"}
    roles = {
        annotation: role
        for name, role in sets.items()
        for label in VOC_OBJECTS
        for annotation in _lines(folder / "imgsets" / f"imgset_VOC{label}_{name}.txt")
    }
    rows = []
    for annotation, role in sorted(roles.items()):
        objects = set(re.findall(r'"(PAS\w+)"', (folder / annotation).read_text("latin-1")))
        name = annotation.replace("/Annotations/", "/PNGImages/").removesuffix(".txt") + ".png"
        rows.append(Row(name, tuple(label for label in VOC_OBJECTS if objects & VOC_OBJECTS[label]), (role,)))
    return rows


BENCHMARKS = {
    "voc2005": Benchmark("PASCAL VOC 2005, test set 2", _voc2005, multilabel=True),
    "flowers102": Benchmark("Oxford Flowers 102", _flowers102),
    "flowers17": Benchmark("Oxford Flowers 17", _flowers17, size=1360, train=40, val=20),
    "people": Benchmark(
        "People (GRAZ-01)",
        _people,
        size=730,
        train=0.5,
        notes=(
            "The paper adds 100 video frames and uses 600 pictures without people, with no source for "
            "either. This is GRAZ-01 alone, so the scores are not comparable with the paper's.",
        ),
    ),
    "scene15": Benchmark("Scene 15", _class_folders, size=4485, train=100),
    "indoor67": Benchmark("MIT Indoor 67", _indoor67),
    "msrcv2": Benchmark("MSRC v2, nine classes", _msrcv2, size=270, train=15),
    "caltech101": Benchmark(
        "Caltech 101", lambda folder: _class_folders(folder, "101_ObjectCategories/"), size=9144, train=30
    ),
}


def present(name: str, data: Path) -> bool:
    """Whether everything that the set's downloads provide is in `data / name`."""
    return all(source.present(data / name) for source in SOURCES[name])


def read_benchmark(
    name: str,
    data: Path,
    *,
    splits: int = 3,
    train_per_class: int | None = None,
    max_test_per_class: int | None = None,
) -> Dataset:
    """Read a set under its paper's protocol: official splits first, then splits seeded by their number.

    `train_per_class` replaces the protocol's number in a drawn split, and caps it in an official one.
    """
    benchmark, folder = BENCHMARKS[name], data.absolute() / name
    if not present(name, data):
        raise SalbowError(f"{benchmark.title} is not in {folder}. Get it with: snakemake download --cores 1")
    try:
        listed = benchmark.rows(folder)
    except Exception as error:  # scipy raises many kinds on a damaged .mat file
        raise SalbowError(f"{folder} is not in the official layout of {benchmark.title}: {error}") from error
    files = set(walk(folder))
    rows = [row for row in listed if row.name in files]
    if not rows:
        raise SalbowError(f"{folder} holds none of the pictures of {benchmark.title}.")

    official = len(rows[0].roles)
    splits = splits if benchmark.train else official
    if train_per_class and benchmark.train:
        benchmark = replace(benchmark, train=train_per_class)
    limits = {"train": train_per_class, "test": max_test_per_class}
    roles = zip(*(_split(benchmark, rows, number, limits) for number in range(splits)), strict=True)

    notes = list(benchmark.notes)
    if len(rows) < (size := benchmark.size or len(listed)):
        notes.append(
            f"This copy has {len(rows)} of the {size} pictures, so the scores are not comparable with published ones."
        )
    if 0 < official < splits:
        notes.append(
            f"Only {official} of the {splits} splits come from the official file. The others are seeded, "
            "and their test images overlap those that the recipes were tuned on."
        )
    pictures = [
        Picture(f"{folder}/{row.name}", row.name, row.labels, role) for row, role in zip(rows, roles, strict=True)
    ]
    return Dataset(pictures, multilabel=benchmark.multilabel, notes=notes)


def _split(benchmark: Benchmark, rows: list[Row], number: int, limits: dict[str, int | None]) -> list[Role]:
    classes = defaultdict(list)
    for index in np.random.default_rng(number).permutation(len(rows)).tolist():
        classes[rows[index].labels].append(index)

    roles: list[Role] = ["unused"] * len(rows)
    for labels, members in classes.items():
        if number < len(rows[0].roles):
            parts = [[index for index in members if rows[index].roles[number] == role] for role in ROLES]
        else:
            assert benchmark.train
            train = int(benchmark.train * (len(members) if benchmark.train < 1 else 1))
            test_from = train + benchmark.val
            if test_from >= len(members):
                raise SalbowError(
                    f"{benchmark.title}: class {labels[0]} has {len(members)} pictures, "
                    f"which leaves none to test on after the {test_from} for training."
                )
            parts = [members[:train], members[train:test_from], members[test_from:]]
        for role, part in zip(ROLES, parts, strict=True):
            for index in part[: limits.get(role)]:
                roles[index] = role
    return roles
