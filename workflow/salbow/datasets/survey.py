"""A first look at every picture: its content hash, whether it can be read, and which others it repeats."""

import hashlib
import json
import os
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from salbow.datasets.dataset import Dataset, Picture
from salbow.files import atomic
from salbow.pictures import UnreadablePicture, read_image

PACKAGE = Path(__file__).parents[1]
THUMBNAIL = 96


def survey(dataset: Dataset, cache: Path, *, cores: int, find_repeats: bool) -> Dataset:
    """Fill in `digest` and `repeats`, and move the pictures that cannot be read to `skipped`.

    Byte copies are always found, and near-copies with `find_repeats`. What was learned is kept in `cache`.
    """
    paths = [picture.path for picture in dataset.pictures]
    # One record for each tree of pictures, so that data sets can share a cache folder.
    root = os.path.commonpath([min(paths), max(paths)]) if paths else ""
    record_file = cache / f"{_hash(os.fsencode(root))}.json"
    old = _load_record(record_file)
    record = {**old, "code": _code()}

    known = old.get("digests", {})
    stamps = list(map(_stamp, paths))
    unknown = {stamp: path for stamp, path in zip(stamps, paths, strict=True) if stamp not in known}
    known = known | dict(zip(unknown, _map(_digest, unknown.values(), cores), strict=True))
    digests = [known[stamp] for stamp in stamps]
    record["digests"] = {stamp: digest for stamp, digest in zip(stamps, digests, strict=True) if digest}
    path_of = {digest: path for digest, path in zip(digests, paths, strict=True) if digest}

    # Only success is remembered: a failure may be the file system's, and gone next time.
    readable = set(old.get("readable", [])) & path_of.keys()
    thumbnails: dict[str, np.ndarray] = {}
    reasons: dict[str, str] = {}

    def look(digest: str) -> None:
        try:
            picture = read_image(path_of[digest], THUMBNAIL)
        except UnreadablePicture as error:
            reasons[digest] = error.reason
        else:
            readable.add(digest)
            if find_repeats:
                thumbnails[digest] = _thumbnail(picture)

    _map(look, path_of.keys() - readable, cores)
    record["readable"] = sorted(readable)

    if find_repeats and old.get("searched") != (contents := _hash("".join(record["readable"]).encode())):
        from salbow.vision.repeats import near_copies

        thumbnails |= _load_thumbnails(record_file.with_suffix(".npz"), record["code"])
        _map(look, readable - thumbnails.keys(), cores)
        order = sorted(readable & thumbnails.keys())
        stack = np.array([thumbnails.pop(digest) for digest in order], np.uint8)
        with atomic(record_file.with_suffix(".npz")) as partial, partial.open("wb") as file:
            np.savez(file, code=record["code"], digests=order, thumbnails=stack)
        firsts = near_copies(stack, cores=cores).tolist()
        record["searched"] = contents
        record["original"] = {order[row]: order[first] for row, first in enumerate(firsts) if row != first}
    if record != old:
        with atomic(record_file) as partial:
            partial.write_text(json.dumps(record))

    original = record["original"] if find_repeats else {}
    pictures: list[Picture] = []
    skipped, sets = list(dataset.skipped), defaultdict(list)
    for picture, digest in zip(dataset.pictures, digests, strict=True):
        if digest in readable and digest not in reasons:
            sets[original.get(digest, digest)].append(len(pictures))
            pictures.append(picture._replace(digest=digest))
        else:
            skipped.append((picture.name, reasons.get(digest, "the file cannot be opened")))
    repeats = [rows for rows in sets.values() if len(rows) > 1]
    return replace(dataset, pictures=pictures, skipped=skipped, repeats=repeats)


def _map(function: Callable[[str], Any], items: Iterable[str], cores: int) -> list[Any]:
    """Threads suffice, since hashing and decoding release the GIL, and they are safe inside Snakemake."""
    todo = list(items)
    step = min(64, len(todo) // (8 * cores) + 1)
    with ThreadPoolExecutor(cores) as pool:
        batches = pool.map(lambda at: [function(item) for item in todo[at : at + step]], range(0, len(todo), step))
        return [result for batch in batches for result in batch]


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _digest(path: str) -> str:
    digest = hashlib.sha256()
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            while block := file.read(2**20):
                digest.update(block)
    except OSError:
        return ""
    return digest.hexdigest()[:32]


def _stamp(path: str) -> str:
    """What changes when a file does, even if its size and modification time are put back."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino} {path}"


def _code() -> str:
    """Identifies the code whose conclusions the cache holds."""
    files = ("pictures.py", "datasets/survey.py", "vision/repeats.py")
    return _hash(b"".join((PACKAGE / name).read_bytes() for name in files))


def _thumbnail(picture: np.ndarray) -> np.ndarray:
    import cv2

    return cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (THUMBNAIL, THUMBNAIL))


def _load_record(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
        return record if record["code"] == _code() else {}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def _load_thumbnails(path: Path, code: str) -> dict[str, np.ndarray]:
    try:
        with path.open("rb") as file, np.load(file) as stored:
            pairs = zip(stored["digests"].tolist(), stored["thumbnails"], strict=True)
            return dict(pairs) if stored["code"] == code else {}
    except (OSError, ValueError, LookupError, EOFError, zipfile.BadZipFile):
        return {}
