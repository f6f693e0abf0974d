"""Copies of a run's last artifacts, under names that do not change."""

import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from salbow.files import atomic
from salbow.pipeline.artifacts import opened

_OCCASIONAL = [f"tables/{name}.csv" for name in ("crossing", "disputed", "skipped", "weights")]


def run(report: Path, model: Path | None, folder: str) -> dict[str, Any]:
    """Every copy is made before any replaces an older one, so a full disk leaves the last run's files as they were."""
    pairs = published(report, model, Path(folder))
    with ExitStack() as stack:
        if model:
            stack.enter_context(opened(model))  # a damaged one is not copied
        for source, copy in pairs:
            shutil.copy2(source, stack.enter_context(atomic(copy)))
    for table in _OCCASIONAL:
        if not (report.parent / table).exists():
            (Path(folder) / table).unlink(missing_ok=True)
    return {"files": [str(copy) for _, copy in pairs]}


def published(report: Path, model: Path | None, folder: Path) -> list[tuple[Path, Path]]:
    """Each file, and its copy."""
    files = [path for path in sorted(report.parent.rglob("[!.]*.*")) if path != report]
    return [(p, folder / p.relative_to(report.parent)) for p in files] + (
        [(model, folder / "model.h5")] if model else []
    )
