"""From a recipe and a data set to the jobs that encode, fit and score. A stage that no channel needs gets none."""

from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from salbow.datasets.dataset import Dataset
from salbow.datasets.rows import Split
from salbow.descriptors import outside_code
from salbow.learning.folds import folds
from salbow.learning.limits import KERNEL_LIMIT, TUNING_LIMIT
from salbow.pictures import Levels
from salbow.pipeline.intake import Intake, weights
from salbow.pipeline.plan import Shard
from salbow.recipe import ORIGIN, Block, Diffusion, Encoding, Fitting, Frame, Projection, Recipe, Sampling, Vocabulary

_KNOWN = 600  # training pictures that a new one is compared with, to tell if it is unfamiliar
_KERNEL_ROWS = {"chi2": 256, "linear": 1024}  # a job


class Fit(NamedTuple):
    svm: str
    fitted: list[dict[str, Any]]  # for each block, its artifacts of `codebook`, `lsda` and `selection`


class Training:
    def __init__(self, intake: Intake, dataset: Dataset, recipe: Recipe, levels: Levels) -> None:
        self.plan, self.intake, self.dataset, self.recipe, self.levels = intake.plan, intake, dataset, recipe, levels
        self.blocks, (*self.splits, self.everything) = recipe.blocks(levels), Split.of(dataset)

    def fits(self, *, keep: bool) -> list[Fit]:
        """One for each split. With `keep`, the first of the user's own stores its machine."""
        keep = keep and not self.dataset.folded
        return [self._fit(split, split, keep=keep and split is self.splits[0]) for split in self.splits]

    def model(self) -> str:
        """Of the user's own split, or else of all the pictures, with the words of the first fold."""
        words = (self.splits or [self.everything])[0]
        split = self.everything if self.dataset.folded else words
        fit, known = self._fit(split, words, keep=True), split.having("train").evenly(_KNOWN)
        looks = [self._add("appearance", self.blocks[0], s) for s in self._shards(self.blocks[0], known.distinct)]
        inputs: dict[str, Any] = {n: [block.get(n) for block in fit.fitted] for n in ("codebook", "lsda", "selection")}
        inputs |= {"svm": fit.svm, "appearance": looks, "known": self.plan.listed(known.listed())}
        learned = split.having("train", "val").distinct
        pictures = [shard.pictures for shard in self._shards(self.blocks[0], learned)]
        inputs |= {"pictures": pictures, "learned": self.plan.listed(learned)}
        names = {name for block in self.blocks for name in block.descriptors}
        about = {"recipe": self.recipe, "classes": self.dataset.classes, "levels": self.levels}
        for n, block in enumerate(self.blocks):
            if block.needs_network and block.encoding in ("mean", "moments"):  # its last layer, in its first region
                about["watched"] = n, str(block.channels[-len(block.regions)])
                shards = self._shards(block, known.distinct)
                inputs["histograms"] = [self._histograms(block, shard, fit.fitted[n]) for shard in shards]
                break
        return self.plan.add("model", inputs, **about, code=outside_code(names))

    def _fit(self, split: Split, words: Split, *, keep: bool) -> Fit:
        """`words` is the split whose training pictures the codes may depend on."""
        plan, recipe = self.plan, self.recipe
        compared = self.everything if self.dataset.folded else split.having("train")
        if len(compared) > KERNEL_LIMIT:
            recipe.require_streaming(len(compared), self.levels)
            compared = compared.evenly(TUNING_LIMIT)
        scored = split.having("val").evenly(TUNING_LIMIT) if recipe.kernel == "linear" else split
        rows, step = sorted({*compared.distinct, *scored.distinct}), _KERNEL_ROWS[recipe.kernel]
        lists = {"rows": plan.listed(rows), "columns": plan.listed(compared.distinct)}
        wanted = (self.everything if self.dataset.folded else split).distinct

        fitted, given = [], defaultdict[str, list[Any]](list)
        for block in self.blocks:
            learned, tried = self._learned(block, words)
            shards = self._shards(block, wanted)
            codes = [self._histograms(block, shard, learned | {"tried": tried.get(shard)}) for shard in shards]
            names = list(map(str, block.channels))
            groups = [[name] for name in names] if recipe.weights == "learn-channels" else [names]
            inputs, settings = {"histograms": codes, **lists}, {"groups": groups, "kernel": recipe.kernel}
            kernels = [
                plan.add("kernel", inputs, f"{start}_{start + step}", {"stretch": (start, start + step)}, **settings)
                for start in range(0, len(rows), step)
            ]
            fitted.append(learned)
            for name, value in (("histograms", codes), ("kernel", kernels), ("groups", groups)):
                given[name].append(value)
        inputs = {"split": plan.listed(split.listed()), "columns": lists["columns"]}
        inputs |= {"histograms": given["histograms"], "kernel": given["kernel"]}
        shares = [block.weight for block in self.blocks]
        svm = plan.add("svm", inputs, settings=recipe.part(Fitting), groups=given["groups"], shares=shares, keep=keep)
        return Fit(svm, fitted)

    def _learned(self, block: Block, split: Split) -> tuple[dict[str, Any], dict[Shard, str]]:
        """The artifacts that a block's codes depend on, and the codes that choosing L made."""
        plan, training, learned = self.plan, split.having("train"), dict[str, Any]()
        if block.vocabularies:
            learned["codebook"] = {name: self._codebook(block, name, training) for name in block.vocabularies}
        shares, random = sorted(block.keep), block.selection == "random"
        if block.selection == "all" or (random and len(shares) == 1):
            return learned, {}

        samples, validation = self._samples(block, training), split.having("val")
        if len(shares) > 1 and not len(validation):
            held = folds(training.target.strata, training.group_numbers, 5) == 1
            training, validation = training.take(~held), training.take(held)
        inputs = {"sift": samples, "training": plan.listed(training.listed())}
        settings = {"settings": block.part(Projection), "descriptor": block.descriptors[0], "seed": block.seed}
        ranked = learned | {"lsda": plan.add("lsda", inputs, **settings)}
        if len(shares) == 1:
            return ranked, {}

        # The random control keeps as many patches as LSDA does.
        training, validation = training.evenly(TUNING_LIMIT), validation.evenly(TUNING_LIMIT)
        wanted = sorted({*training.distinct, *validation.distinct})
        judged, trial = (
            block.part(Block, selection="lsda") if random else block,
            ranked | {"trial": plan.listed(wanted)},
        )
        tried = {shard: self._histograms(judged, shard, trial) for shard in self._shards(block, wanted)}
        inputs = {"histograms": list(tried.values()), "training": plan.listed(training.listed())}
        inputs["validation"] = plan.listed(validation.listed())
        settings = {"channels": list(map(str, block.channels)), "keep": shares, "kernel": self.recipe.kernel}
        choice = {"selection": plan.add("selection", inputs, **settings)}
        return (learned | choice, {}) if random else (ranked | choice, tried)

    def _codebook(self, block: Block, name: str, training: Split) -> str:
        if stock := block.stock(name):
            return str(stock)
        if name == ORIGIN:
            network = block.needs_network and weights(self.plan, block.network)
            return self.plan.add("origin", {"weights": network}, settings=block.part(Sampling))
        inputs = {"sift": self._samples(block, training), "training": self.plan.listed(training.distinct)}
        return self.plan.add("codebook", inputs, settings=block.part(Vocabulary), descriptor=name)

    def _samples(self, block: Block, training: Split) -> list[str]:
        """The step does not change what a patch looks like, so every step shares one sample and its words.

        A picture gives a power of two of patches, so that the sample seldom changes with the number of pictures.
        """
        count = min(max(8, 1 << (block.sample // len(training.distinct)).bit_length()), 2048)
        settings = {"settings": block.part(Sampling, step=block.bin_size // 2), "scale": block.scale, "patches": count}
        shards = self._shards(block, training.distinct)
        return [self._add("sift", block, shard, self._sources(block, shard), **settings) for shard in shards]

    def _histograms(self, block: Block, shard: Shard, inputs: dict[str, Any]) -> str:
        inputs = inputs | self._sources(block, shard)
        inputs["saliency"] = block.salient and self._add("saliency", block, shard)
        return self._add("histograms", block, shard, inputs, settings=block.part(Encoding), scale=block.scale)

    def _sources(self, block: Block, shard: Shard) -> dict[str, Any]:
        """What describing the block's patches needs, beside the pictures."""
        sources = {"weights": weights(self.plan, block.network)} if block.needs_network else {}
        if block.scale != "T0":
            inputs = {"saliency": self._add("saliency", block, shard)}
            inputs["lambdas"] = self._add("lambda", block, shard, inputs)
            sources["diffusion"] = self._add("diffusion", block, shard, inputs, settings=block.part(Diffusion))
        return sources

    def _add(self, stage: str, block: Block, shard: Shard, inputs: dict[str, Any] | None = None, **params: Any) -> str:
        inputs = {"pictures": shard.pictures, **(inputs or {})}
        return self.plan.add(stage, inputs, Path(shard.pictures).stem, frame=block.part(Frame), **params)

    def _shards(self, block: Block, wanted: list[str]) -> list[Shard]:
        some = set(wanted)
        return [s for s in self.intake.shards(block.size, self.recipe.shard_size) if not some.isdisjoint(s.digests)]
