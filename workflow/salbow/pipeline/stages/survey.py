"""What holds for a set as a whole: the pictures that cannot be read, their ranges, and which repeat one another."""

import contextlib
import json
from pathlib import Path
from typing import Any

from salbow import hdf5
from salbow.datasets.survey import Findings
from salbow.files import write_whole
from salbow.pipeline.artifacts import read_list
from salbow.tables import Table
from salbow.vision.repeats import near_copies


def run(
    wanted: Path, find_repeats: bool, memo: tuple[Path, str], threads: int, pictures: tuple[Path, ...] = ()
) -> dict[str, Any]:
    """`memo` is a file of earlier verdicts on pairs, and what it must be marked with. It only saves time."""
    some, found = set(read_list(wanted)), Findings()
    for path in pictures:
        with hdf5.open_file(path) as file:
            for merged, part in zip(vars(found).values(), json.loads(file.attrs["found"]), strict=False):
                merged |= {digest: value for digest, value in part.items() if digest in some}

    digests, (record, mark) = sorted(found.extents), memo
    if find_repeats and digests:
        judged = {}
        with contextlib.suppress(OSError, ValueError, KeyError):
            judged = read_list(record)[mark]
        thumbnails = Table(pictures).read("thumbnails", digests)
        firsts = near_copies(thumbnails, digests, judged, cores=threads)
        write_whole(record, json.dumps({mark: judged}).encode())
        found.originals = {digests[row]: digests[first] for row, first in enumerate(firsts.tolist()) if row != first}
    return {name: list(values.items()) for name, values in vars(found).items()}
