"""The first jobs: they fetch weights, decode each file, and find the unreadable pictures and the repeats."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from salbow.datasets.dataset import Dataset
from salbow.datasets.digests import digests
from salbow.datasets.survey import Findings, levels_of, surveyed
from salbow.fingerprints import fingerprint
from salbow.pictures import Levels
from salbow.pipeline.artifacts import read
from salbow.pipeline.keys import module_of, software
from salbow.pipeline.plan import Plan, Shard
from salbow.recipe import Branch, Recipe
from salbow.weights import HASHES, checked_hash, files_of

_SHARD_PIXELS = 2**26  # a job holds its pictures in memory


class Surveyed(NamedTuple):
    dataset: Dataset  # with its `repeats`, and without what cannot be read
    levels: Levels
    artifact: str


class Intake:
    """One data set on its way into a plan. `survey` may be called again once its checkpoint has run."""

    def __init__(self, plan: Plan, dataset: Dataset) -> None:
        """Pictures are hashed, unless they come with digests."""
        found = [p.digest for p in dataset.pictures]
        found = found if all(found) else _digests(plan, [p.path for p in dataset.pictures])
        pictures = [picture._replace(digest=digest) for picture, digest in zip(dataset.pictures, found, strict=True)]
        self.plan, self.dataset, self._shards = plan, replace(dataset, pictures=pictures), dict[int, list[Shard]]()

    def shards(self, size: int, limit: int) -> list[Shard]:
        """Training pictures lie together, so that a stage that needs only them can pass over the other shards."""
        if size not in self._shards:
            used = [p for p in self.dataset.pictures if p.digest and set(p.roles) != {"unused"}]
            files = {p.digest: p.path for p in sorted(used, key=lambda p: ([r != "train" for r in p.roles], p.digest))}
            self._shards[size] = self.plan.shards(files, size, min(limit, _SHARD_PIXELS // size**2))
        return self._shards[size]

    def survey(self, recipe: Recipe, split: Callable[[Dataset], Dataset] | None, name: str = "") -> Surveyed:
        """People's own pictures are searched for near-copies, and then `split`. A benchmark has its protocol."""
        plan, dataset = self.plan, self.dataset
        shards = self.shards(recipe.whole_branches[0].size, recipe.shard_size)
        wanted = sorted({p.digest for p in dataset.pictures} & {d for shard in shards for d in shard.digests})
        inputs = {"pictures": [shard.pictures for shard in shards], "wanted": plan.listed(wanted)}
        memo = plan.root / "memos" / f"{fingerprint(name)}.json"
        valid = fingerprint(str(software(module_of("survey"))), *(Path(s.pictures).parent.name for s in shards[:1]))
        unkeyed = {"memo": (str(memo), valid), "threads": min(plan.cores, 2)}
        path = plan.add("survey", inputs, "", unkeyed, find_repeats=bool(split))
        stored = read(Path(path)) if plan.wait_for(path) else {}
        found = Findings(**{name: dict(pairs) for name, pairs in stored.items()})
        dataset = split(surveyed(dataset, found)) if split else surveyed(dataset, found)
        return Surveyed(dataset, levels_of(dataset, found), path)


def weights(plan: Plan, network: str) -> str:
    return plan.add("weights", {}, network=network)


def pinned(plan: Plan, recipe: Recipe) -> Recipe:
    """With the hash of each network's weights, which thereby enters the keys and the model."""

    def pin(branch: Branch) -> dict[str, str]:
        if plan.whole(path := weights(plan, branch.network)):
            folder = Path(read(Path(path))["folder"])
            if all(found := _digests(plan, list(map(str, files_of(folder))))):
                return {"network_hash": checked_hash(branch.network, folder, found, branch.network_hash)}
            plan.remake(path)
        plan.wait_for(path)
        return {"network_hash": branch.network_hash or HASHES.get(branch.network, "")}

    return recipe.with_networks(pin)


def _digests(plan: Plan, paths: list[str]) -> list[str]:
    return digests(paths, plan.root / "memos", plan.cores, remember=not plan.preview)
