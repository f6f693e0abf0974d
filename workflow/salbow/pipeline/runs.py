"""A run: experiments planned under one root of artifacts, and how Snakemake's rules reach their jobs."""

import fcntl
import filecmp
import json
import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from salbow.datasets.dataset import Dataset
from salbow.errors import SalbowError
from salbow.experiment import Experiment
from salbow.files import atomic
from salbow.pipeline.plan import Plan, split_of
from salbow.pipeline.shards import shards
from salbow.pipeline.stages.publish import published

_locks: dict[Path, IO[Any]] = {}


@dataclass
class Run:
    plan: Plan
    targets: dict[str, Path] = field(default_factory=dict)  # each experiment's last artifact

    def add(self, name: str, experiment: Experiment, dataset: Dataset, folder: Path, *, model: bool = False) -> None:
        """Plan an experiment up to its report in `folder` and, if wanted, the model of its first recipe."""
        plan, sources = self.plan, {p.digest: p.path for p in dataset.pictures if set(p.roles) != {"unused"}}
        splits, classes = [split_of(dataset, n) for n in range(dataset.n_splits)], dataset.classes
        keep = [] if not model else ["train", "test"] if dataset.drawn else ["train"]
        parts = {size: shards(sources, size) for size in {r.shard_size for r in experiment.recipes.values()}}
        fits = [
            [plan.classifier(r, parts[r.shard_size], s, classes, keep) for s in splits]
            for r in experiment.recipes.values()
        ]
        made = [[plan.needs(svm) for svm, _ in recipe] for recipe in fits]
        report = plan.add("report", experiment=experiment, dataset=dataset, made=made)
        kept = fits[0][0][1]
        self.targets[name] = plan.add("publish", report=report, model=kept, folder=str(folder))
        pairs = published(report, kept, folder)
        if not pairs or not all(a.exists() and b.exists() and filecmp.cmp(a, b) for a, b in pairs):
            self.targets[name].unlink(missing_ok=True)  # a copy is missing, or is of another run

    def begin(self) -> None:
        """Take the root for this process, and record the plan for cluster jobs, and its artifacts for `prune`."""
        root = self.plan.root
        lock(root)
        with atomic(root / "plan.pickle") as partial:
            partial.write_bytes(pickle.dumps(self))
        for name, target in self.targets.items():
            with atomic(root / "runs" / f"{name}.json") as partial:
                partial.write_text(json.dumps(sorted({"/".join(p.parts[-3:]) for p in self.plan.needs(target)})))

    @staticmethod
    def resume(root: Path) -> "Run":
        """The run that `begin` recorded."""
        return pickle.loads((root / "plan.pickle").read_bytes())


def lock(root: Path) -> None:
    """Held until the process ends, however it ends, so no lock is ever stale."""
    root.mkdir(parents=True, exist_ok=True)
    if (root := root.resolve()) not in _locks:
        file = (root / "lock").open("w")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SalbowError(f"Another salbow run is using {root}. Wait for it, or use another folder.") from None
        _locks[root] = file
