"""The HTML pages: each is one file that needs nothing else."""

import json
from pathlib import Path
from typing import Any

import jinja2

from salbow.files import write_whole
from salbow.report.files import METRICS

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
    undefined=jinja2.StrictUndefined,
)


def render(template: str, **values: Any) -> bytes:
    return _TEMPLATES.get_template(template).render(values).encode(errors="replace")


def write_index(index: Path) -> bool:
    """A page of the verdicts of every experiment that has been published beside it, unless that is another's file."""
    if index.exists() and b"s experiments</title>" not in index.read_bytes():
        return False
    found = {path.parent.name: json.loads(path.read_bytes()) for path in sorted(index.parent.glob(f"*/{METRICS}"))}
    ours = {name: metrics for name, metrics in found.items() if "verdict" in metrics}
    write_whole(index, render("index.html", title="salbow's experiments", experiments=ours))
    return True
