"""The key in an artifact's path: a hash of the stage's code, its settings and its inputs' keys.

Snakemake's own triggers miss an edit to an imported module, and forget parameters with `.snakemake/`. A path that
changes with anything that matters needs neither, and lets experiments share what they have in common.
"""

import ast
import dataclasses
import functools
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from salbow.pipeline.shards import Shard, Split, fingerprint

PACKAGE = Path(__file__).parents[1]
STAGES = (
    *("saliency", "lambda", "diffusion", "sift", "lsda", "selection", "codebook", "histograms"),
    *("kernel", "svm", "appearance", "model", "report", "publish"),
)


def module_of(stage: str) -> str:
    return f"salbow.pipeline.stages.{stage}{'_' * (stage == 'lambda')}"


@functools.cache
def code_key(stage: str) -> str:
    """Hashes the stage's module, and all of the package that it imports, without comments and docstrings."""
    found, waiting = {}, [module_of(stage)]
    while waiting:
        if (module := waiting.pop()) not in found:
            found[module], imports = _parsed(module)
            waiting += imports
    return fingerprint(*(text for _, text in sorted(found.items()) if text))


def describe(value: Any, part: str = "") -> Any:
    """A job's argument as JSON. An input made from the job's own shard is named by its key alone."""
    match value:
        case Path():
            return f"{value.parts[-3]}/{value.parts[-2]}" + ("" if value.stem == part else f"/{value.stem}")
        case Shard() | Split():
            return "" if value.name == part else value.name
        case BaseModel():
            return value.model_dump(mode="json")
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


@functools.cache
def _parsed(module: str) -> tuple[str, list[str]]:
    path = PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")
    if not module.startswith("salbow.") or not path.is_file():
        return "", []
    tree, imports = ast.parse(path.read_bytes()), []
    waiting: list[Any] = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.ImportFrom) and node.module:
            imports += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif hasattr(node, "body") and not _for_typing(node):
            node.body = [s for s in node.body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]
            waiting += node.body + getattr(node, "orelse", [])
    templates = [t.read_text("utf-8") for t in sorted(path.parent.glob("templates/*"))] if path.stem == "page" else []
    return "".join([ast.unparse(tree), *templates]), imports


def _for_typing(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"
