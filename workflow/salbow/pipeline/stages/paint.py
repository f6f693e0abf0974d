"""The demo's made-up pictures."""

from pathlib import Path
from typing import Any

from salbow.datasets.demo import paint


def run(folder: Path) -> dict[str, Any]:
    paint(folder)
    return {}
