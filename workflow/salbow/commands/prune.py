"""`salbow prune`."""

import contextlib
import json
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from salbow.errors import SalbowError
from salbow.files import lock
from salbow.pipeline.keys import ARTIFACTS, STAGES

_KEY = "[0-9a-f]{16}"
_PARTIAL = r"\..+\.[0-9a-f]{8}\.partial"


def prune(folder: Path, agreed: Callable[[], bool]) -> None:
    """The current runs are the latest of each experiment. Only files that salbow names are touched, and no link."""
    root = next((place for place in (folder / ARTIFACTS, folder) if any(place.glob("runs/*.json"))), None)
    if root is None:
        raise SalbowError(f"{folder} holds no salbow run. Give the --out of 'train', or Snakemake's results folder.")
    lock(root := root.resolve())
    used = {name for record in root.glob("runs/*.json") for name in json.loads(record.read_bytes())}
    unused, ours = defaultdict[str, list[Path]](list), rf"({_KEY}|\d+_\d+|list|{'|'.join(STAGES)})\.(h5|json|log|tsv)"
    for kind in (*STAGES, "lists", "specs"):
        for path in (path for tree in ("", "logs/", "benchmarks/") for path in root.glob(f"{tree}{kind}/*/*")):
            spare = re.fullmatch(ours, path.name) and f"{path.parent.name}/{path.stem}" not in used
            named = re.fullmatch(_KEY, path.parent.name) and (spare or re.fullmatch(_PARTIAL, path.name))
            if named and path.is_file() and path.resolve() == path:
                unused[kind].append(path)
    for kind, paths in unused.items():
        print(f"{kind:<11}{len(paths):7} files{sum(p.stat().st_size for p in paths) / 1e6:10.1f} MB")
    if not unused:
        print("Every artifact is in use.")
    elif agreed():
        for path in (path for paths in unused.values() for path in paths):
            path.unlink()
            with contextlib.suppress(OSError):  # its folder goes once it is empty
                path.parent.rmdir()
        print("Removed.")
