"""From recipes and splits to jobs. Asking twice for the same job gives the same artifact."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from salbow.datasets.dataset import Dataset
from salbow.errors import SalbowError
from salbow.learning.folds import folds
from salbow.learning.grids import n_cells
from salbow.pipeline.artifacts import batches
from salbow.pipeline.jobs import Job
from salbow.pipeline.keys import code_key, describe
from salbow.pipeline.shards import Shard, Split, fingerprint
from salbow.recipe import (
    Branch,
    Diffusion,
    Encoding,
    Fitting,
    Framing,
    Projection,
    Recipe,
    Sampling,
    Vocabulary,
)

KERNEL_LIMIT = 8000  # training pictures, for a recipe that builds their kernel
_STREAM_LIMIT = 16_000  # values in a picture's codes, for a recipe that does not
_KNOWN = 600  # training pictures that a new one is compared with, to tell if it is unfamiliar
_KERNEL_ROWS = {"chi2": 256, "linear": 1024}  # a job


@dataclass
class Encoded:
    """A block's artifacts: what was fitted for it, and the codes of each shard."""

    fitted: dict[str, list[Any]]
    codes: list[Path]


def split_of(dataset: Dataset, number: int) -> Split:
    pictures = sorted((p for p in dataset.pictures if p.roles[number] != "unused"), key=lambda p: (p.digest, p.labels))
    digests, groups, roles = zip(*((p.digest, p.group or p.digest, p.roles[number]) for p in pictures), strict=True)
    return Split(np.array(digests), dataset.truth(pictures), np.array(groups), np.array(roles), dataset.multilabel)


def _streams(recipe: Recipe) -> bool:
    """Whether the classifier can be fitted with no kernel, from the products of its codes' values."""
    values = 0
    for block in recipe.blocks:
        a_cell = {"fisher": 2 * block.words * (block.components + 2), "mean": 768}.get(block.encoding, block.words)
        values += a_cell * sum(n_cells(channel.split()[-1]) for channel in block.channels)
    return (recipe.classifier, recipe.kernel) == ("ridge", "linear") and values <= _STREAM_LIMIT


class Plan:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.jobs: dict[Path, Job] = {}  # each after its inputs

    def add(self, stage: str, **arguments: Any) -> Path:
        part = arguments["shard"].name if "shard" in arguments else stage
        parameters = json.dumps(arguments, sort_keys=True, default=lambda value: describe(value, part))
        output = self.root / stage / fingerprint(code_key(stage), parameters) / f"{part}.h5"
        self.jobs.setdefault(output, Job(stage, output, arguments, parameters[:4000]))
        return output

    def needs(self, *outputs: Path) -> list[Path]:
        """The outputs, and every artifact that they are made from."""
        found, waiting = set[Path](), list(outputs)
        while waiting:
            if (path := waiting.pop()) not in found:
                found.add(path)
                waiting += self.jobs[path].inputs
        return sorted(found)

    def classifier(
        self, recipe: Recipe, shards: list[Shard], split: Split, classes: list[Any], keep: list[str]
    ) -> tuple[Path, Path | None]:
        """The svm artifact and, if `keep` lists the roles to fit one to, the model."""
        for network in recipe.networks:  # here, since a cluster's nodes may have no way out
            from salbow.vision.network import fetch_weights

            fetch_weights(network)
        if recipe.classifier == "one-vs-one" and split.multilabel:
            raise SalbowError("Pictures with several labels need a 'classifier' other than one-vs-one.")
        compared = split.having("train", *keep)
        if len(compared) > KERNEL_LIMIT:
            if not _streams(recipe):
                raise SalbowError(
                    f"This recipe compares every pair of training pictures, and takes at most {KERNEL_LIMIT:,}; there "
                    f"are {len(compared):,}. Use the recipe 'fast' or 'pretrained', which have no such limit."
                )
            compared = split.having("train").for_tuning()
        scored = split.having("val").for_tuning() if recipe.kernel == "linear" else split
        rows = sorted({*compared.distinct.digests, *scored.distinct.digests})
        row_blocks = [Shard(tuple(rows[part])) for part in batches(len(rows), _KERNEL_ROWS[recipe.kernel])]

        blocks = recipe.blocks
        encoded = [self._encoded(block, shards, split, recipe.kernel) for block in blocks]
        groups = [[[c] for c in b.channels] if recipe.weights == "learn-channels" else [b.channels] for b in blocks]
        kernels = [
            [
                self.add(
                    "kernel",
                    shard=part,
                    columns=compared.distinct,
                    codes=e.codes,
                    groups=g,
                    kind=recipe.kernel,
                )
                for part in row_blocks
            ]
            for e, g in zip(encoded, groups, strict=True)
        ]
        codes = [e.codes for e in encoded]
        svm = self.add(
            "svm",
            split=split,
            keep=keep,
            settings=recipe.part(Fitting),
            columns=compared.distinct,
            kernels=kernels,
            codes=codes,
            groups=groups,
            weights=[block.scales[block.scale] for block in blocks],
        )
        if not keep:
            return svm, None
        training = split.having(*keep)
        known = training.for_tuning(_KNOWN)
        sources = {d: source for shard in shards for d, source in zip(shard.digests, shard.sources, strict=True)}
        some = Shard(known.distinct.digests, tuple(sources[digest] for digest in known.distinct.digests))
        looks = self.add("appearance", shard=some, pictures=known, framing=blocks[0].part(Framing))
        given = {"svm": svm, "appearance": looks, "fitted": [e.fitted for e in encoded], "codes": codes}
        return svm, self.add("model", recipe=recipe, classes=classes, training=training, **given)

    def _saliency(self, block: Branch, shard: Shard) -> Path:
        return self.add("saliency", shard=shard, framing=block.part(Framing))

    def _diffused(self, block: Branch, shard: Shard) -> Path | None:
        if block.scale == "T0":
            return None
        given = {"shard": shard, "framing": block.part(Framing), "saliency": self._saliency(block, shard)}
        return self.add("diffusion", **given, settings=block.part(Diffusion), lambdas=self.add("lambda", **given))

    def _samples(self, block: Branch, shards: list[Shard]) -> list[Path]:
        """The step does not change what a patch looks like, so every step shares one sample and its words."""
        settings = block.part(Sampling, step=block.bin_size // 2)
        given = {"settings": settings, "total": block.sample, "scale": block.scale}
        return [self.add("sift", shard=shard, diffused=self._diffused(block, shard), **given) for shard in shards]

    def _encoded(self, block: Branch, shards: list[Shard], split: Split, kernel: str) -> Encoded:
        fitted: dict[str, list[Any]] = {}
        if block.encoding != "mean":
            given = {"training": split.having("train").distinct, "samples": self._samples(block, shards)}
            for name in block.descriptors:
                fitted[name] = [self.add("codebook", **given, descriptor=name, settings=block.part(Vocabulary))]
        tried: dict[Shard, Path] = {}
        if block.selection != "all":
            fitted["selection"], tried = self._selected(block, shards, split, kernel, fitted)
        # With nothing fitted, codes depend on pixels alone: whole shards are then shared by every split.
        used = set(split.distinct.digests) if fitted else {digest for shard in shards for digest in shard.digests}
        codes = [self._histograms(block, shard, used, fitted, tried=tried.get(shard)) for shard in shards]
        return Encoded(fitted, list(filter(None, codes)))

    def _selected(
        self, block: Branch, shards: list[Shard], split: Split, kernel: str, fitted: dict[str, list[Any]]
    ) -> tuple[list[Any], dict[Shard, Path]]:
        """What selects patches, and the codes that choosing L made. The random control keeps as many as LSDA."""
        training, validation = split.having("train"), split.having("val")
        shares, random = sorted(block.keep), block.selection == "random"
        if len(shares) > 1 and not len(validation):
            held = folds(training.truth.argmax(axis=1), training.group_numbers, 5) == 1
            training, validation = training.take(~held), training.take(held)
        if random and len(shares) == 1:
            return [{"share": shares[0]}], {}
        lsda = self.add(
            "lsda",
            training=training,
            samples=self._samples(block, shards),
            descriptor=block.descriptors[0],
            settings=block.part(Projection),
            seed=block.seed,
        )
        if len(shares) == 1:
            return [lsda, {"share": shares[0]}], {}

        training, validation = training.for_tuning(), validation.for_tuning()
        wanted = {*training.distinct.digests, *validation.distinct.digests}
        judged = block.part(Branch, selection="lsda") if random else block
        widest = fitted | {"selection": [lsda, {"share": shares[-1]}]}
        tried = {s: path for s in shards if (path := self._histograms(judged, s, wanted, widest, trial=True))}
        choice = self.add(
            "selection",
            training=training,
            validation=validation,
            candidates=list(tried.values()),
            channels=block.channels,
            shares=shares,
            kernel=kernel,
        )
        return ([choice], {}) if random else ([lsda, choice], tried)

    def _histograms(
        self, block: Branch, shard: Shard, wanted: set[str], fitted: dict[str, list[Any]], **mode: Any
    ) -> Path | None:
        if not (some := shard.only(wanted)).digests:
            return None
        return self.add(
            "histograms",
            shard=some,
            settings=block.part(Encoding),
            scale=block.scale,
            fitted=fitted,
            diffused=self._diffused(block, shard),
            saliency=self._saliency(block, shard) if block.salient else None,
            **mode,
        )
