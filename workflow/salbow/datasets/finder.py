"""From a table's cell to the files that it may mean."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from salbow.datasets.folder import ending, is_picture
from salbow.datasets.names import folded

_LONGEST = 4096  # characters in a path


class Finder:
    """A cell is a path from the table's `home`; or a path, name or id among the `names` in `images`."""

    def __init__(self, home: Path, images: Path | None, names: list[str]) -> None:
        self.bases = list(map(str, [images, home] if images else [home]))
        self.names = names

    def __call__(self, cell: str) -> list[str]:
        if not cell or len(cell) > _LONGEST:
            return []
        if found := self._direct(cell):
            return found
        name = cell.strip().replace("\\", "/")
        # Labelling tools write addresses: file:///..., /data/local-files/?d=..., https://...?signature
        decoded = unquote(re.sub(r"^file://|^[^?]*\?d=|\?.*", "", name))
        for form in dict.fromkeys((name, decoded)):
            for spelling in dict.fromkeys((form, *(unicodedata.normalize(kind, form) for kind in ("NFC", "NFD")))):
                if spelling != cell and (found := self._direct(spelling)):
                    return found
            if found := self._indexed(folded(form)):
                return found
        if upload := re.search(r"(?:^|/)[0-9a-f]{8}-([^/]+)$", decoded):
            return self._uploaded.get(_safe(upload[1]), [])
        return self._numbered.get(_number(decoded), []) if _number(decoded) else []

    def _direct(self, name: str) -> list[str]:
        for base in self.bases:
            path = os.path.join(base, name)  # noqa: PTH118
            if os.path.isfile(path) or (is_picture(name) and os.path.lexists(path)):  # noqa: PTH113
                return [os.path.realpath(path) if ".." in name else os.path.normpath(path)]
        return []

    def _indexed(self, key: str) -> list[str]:
        whole, tails = self._index
        # A path from another machine must end in a picture's whole name: dogs/1.jpg is not cats/1.jpg.
        return tails.get(key) or next(filter(None, map(whole.get, _tails(key))), [])

    @cached_property
    def _index(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        whole, tails = defaultdict(list), defaultdict(list)
        for name in self.names:
            path, key = f"{self.bases[0]}/{name}", folded(name)
            whole[key].append(path)
            for tail in _tails(key):
                for form in {tail, tail.removesuffix(ending(tail))}:
                    tails[form].append(path)
        return whole, tails

    @cached_property
    def _uploaded(self) -> dict[str, list[str]]:
        return self._by(_safe)

    @cached_property
    def _numbered(self) -> dict[str, list[str]]:
        return self._by(_number)

    def _by(self, simplify: Callable[[str], str]) -> dict[str, list[str]]:
        index = defaultdict(list)
        for name in self.names:
            key = simplify(name.rpartition("/")[2])
            for form in {key, key.removesuffix(ending(key))} - {""}:
                index[form].append(f"{self.bases[0]}/{name}")
        return index


def _safe(name: str) -> str:
    """What an upload leaves of a name."""
    return re.sub(r"[^\w.-]", "", folded(name).replace(" ", "_"))


def _number(name: str) -> str:
    """What a spreadsheet leaves of a name that is a number."""
    match = re.fullmatch(r"(\d+)(?:\.0|(\.[a-z]\w*))?", name.lower())
    return (match[1].lstrip("0") or "0") + (match[2] or "") if match else ""


def _tails(name: str) -> list[str]:
    parts = name.split("/")[-32:]
    return ["/".join(parts[start:]) for start in range(len(parts))]
