"""`salbow prune`."""

import contextlib
import json
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from salbow.commands.workflow import ARTIFACTS
from salbow.errors import SalbowError
from salbow.pipeline.keys import STAGES
from salbow.pipeline.runs import lock

_KEY = "[0-9a-f]{16}"
_REPORT = r"report\.html|metrics\.json|(split|predictions|tables/[a-z-]+)\.csv"
_PARTIAL = r"(tables/)?\..+\.[0-9a-f]{8}\.partial"


def prune(folder: Path, agreed: Callable[[], bool]) -> None:
    """The current runs are the latest of each experiment. Only files that salbow names are touched, and no link."""
    root = next((place for place in (folder / ARTIFACTS, folder) if any(place.glob("runs/*.json"))), None)
    if root is None:
        raise SalbowError(f"{folder} holds no salbow run. Give the --out of 'train', or Snakemake's results folder.")
    lock(root := root.resolve())
    used = {name for record in root.glob("runs/*.json") for name in json.loads(record.read_bytes())}
    unused = defaultdict[str, list[Path]](list)
    for stage in STAGES:
        for key in (*root.glob(f"{stage}/*"), *root.glob(f"logs/{stage}/*")):
            if re.fullmatch(_KEY, key.name):
                unused[stage] += [p for p in key.rglob("*") if _is_unused(p, key, used)]
    found = {stage: paths for stage, paths in unused.items() if paths}
    for stage, paths in found.items():
        print(f"{stage:<11}{len(paths):7} files{sum(p.stat().st_size for p in paths) / 1e6:10.1f} MB")
    if not found:
        print("Every artifact is in use.")
    elif agreed():
        for path in (path for paths in found.values() for path in paths):
            path.unlink()
            with contextlib.suppress(OSError):  # its folders go once they are empty
                for parent in path.parents[: 1 + (path.parent.name == "tables")]:
                    parent.rmdir()
        print("Removed.")


def _is_unused(path: Path, key: Path, used: set[str]) -> bool:
    name, stage = path.relative_to(key).as_posix(), key.parent.name
    if not path.is_file() or path.resolve() != path:
        return False
    if re.fullmatch(rf"({_KEY}|{stage})\.(h5|log)", name):
        return f"{stage}/{key.name}/{path.stem}.h5" not in used
    if stage == "report" and re.fullmatch(_REPORT, name):
        return f"report/{key.name}/report.h5" not in used
    return bool(re.fullmatch(_PARTIAL, name))
