"""The stages, and the part of an artifact's key that stands for software.

Snakemake's own triggers miss an edit to an imported module, and forget parameters with `.snakemake/`. A path that
changes with anything that matters needs neither, and lets experiments share what they have in common.
"""

import functools
from pathlib import Path

from salbow.fingerprints import code_key, versions

ARTIFACTS = Path("artifacts")  # in the folder of `salbow train`
PROGRESS = "salbow-todo.json"  # beside them: those that are still to be made, each with its number of pictures
STAGES = (
    *("weights", "pictures", "survey", "saliency", "lambda", "diffusion", "sift", "lsda", "codebook"),
    *("origin", "selection", "histograms", "kernel", "svm", "appearance", "model", "report"),
)
FOLDERS = ("benchmarks", "demo-pictures", "lists", "logs", "memos", "runs", "specs")  # beside those of the stages
# Views can make these, but only the stage of that name does. The others read its artifact, and so inherit its key.
_OWNERS = {
    "salbow.vision.saliency": "saliency",
    "salbow.vision.edges": "lambda",
    "salbow.vision.diffusion": "diffusion",
}


def module_of(stage: str) -> str:
    return f"salbow.pipeline.stages.{stage}{'_' * (stage == 'lambda')}"


@functools.cache
def software(module: str, environment: str = "") -> dict[str, str]:
    """The hash of a module's code, and the versions of its libraries; or in their place the hash of an environment."""
    others = [owned for owned, stage in _OWNERS.items() if module not in (module_of(stage), module_of("report"))]
    code, libraries = code_key(module, without=others if module.startswith("salbow.pipeline") else ())
    if environment:
        return {"code": code, "environment": environment}
    return {"code": code, **{name: v for library in sorted(libraries) for name, v in versions(library).items()}}
