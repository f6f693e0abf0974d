"""Copies of a run's last artifacts, under names that do not change."""

import shutil
from pathlib import Path
from typing import Any

from salbow.files import atomic
from salbow.pipeline.artifacts import opened


def run(report: Path, model: Path | None, folder: str) -> dict[str, Any]:
    for artifact in filter(None, (report, model)):
        with opened(artifact):
            pass
    sources = [path for path in sorted(report.parent.glob("[!.]*")) if path != report] + (
        [model] if model else []
    )
    for source in sources:
        with atomic(Path(folder) / source.name) as partial:
            shutil.copy2(source, partial)
    return {"files": [source.name for source in sources]}
