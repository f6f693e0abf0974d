"""The typed recipe. docs/recipes.md explains each key.

Keys are grouped by the stage that first needs them. A *block* is the channels of one branch at one scale.
"""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from salbow import settings
from salbow.settings import Settings

_Item = TypeVar("_Item")
Several = Annotated[  # a list without repeats; one item needs no brackets
    tuple[_Item, ...],
    Field(min_length=1),
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
    AfterValidator(lambda items: tuple(dict.fromkeys(items))),
]
Scale = Literal["T0", "Tm", "TM"]
Sampler = Literal["dense", "harris-laplace", "dense-interest"]
Descriptor = Literal["sift", "opponent-sift", "rg-sift", "c-sift", "rgb-sift", "rootsift", "colour", "tokens"]
Region = Literal["1x1", "2x2", "1x3", "4x4", "salient", "centre", "salient-centre"]


class Framing(Settings):
    size: int = Field(300, ge=32, le=4096)
    min_size: int = Field(64, ge=32, le=4096)


class Diffusion(Settings):
    diffusion: Literal["saliency", "perona-malik"] = "saliency"
    tau: PositiveFloat = 10.0
    presmooth: NonNegativeFloat = 0.0
    tolerance: NonNegativeFloat = 0.15
    max_steps: int = Field(60, ge=3)


class Sampling(Framing):
    samplers: Several[Sampler] = ("dense",)
    descriptors: Several[Descriptor] = ("sift",)
    bin_size: int = Field(8, ge=2, le=64)
    step: PositiveInt = 4
    zooms: Several[Annotated[float, Field(gt=0, le=4)]] = (1.0,)
    min_contrast: NonNegativeFloat = 0.0
    fade: NonNegativeFloat = 0.0
    network: str = "facebook/dinov2-small"


class Vocabulary(Settings):
    encoding: Literal["hard", "soft", "fisher", "mean"] = "hard"
    words: int = Field(1500, ge=1, le=50_000)
    components: PositiveInt = 62
    sample: int = Field(300_000, ge=1000)
    seed: int = Field(0, ge=0)


class Projection(Settings):
    lsda_dimensions: PositiveInt = 30
    lsda_neighbours: PositiveInt = 5
    lsda_alpha: float = Field(0.1, ge=0, le=1)


class Encoding(Sampling):
    selection: Literal["all", "lsda", "spread", "random"] = "all"
    keep: Several[Annotated[float, Field(gt=0, le=1)]] = (0.25, 0.5, 0.75)
    encoding: Literal["hard", "soft", "fisher", "mean"] = "hard"
    softness: PositiveFloat = 0.1
    pooling: Literal["sum", "max"] = "sum"
    regions: Several[Region] = ("1x1",)


class Branch(Encoding, Diffusion, Vocabulary, Projection):
    scales: dict[Scale, NonNegativeFloat] = Field({"T0": 1.0})

    @field_validator("scales")
    @classmethod
    def _weighted(cls, scales: dict[Scale, float]) -> dict[Scale, float]:
        if not any(scales.values()):
            raise ValueError("'scales' needs a weight above 0")
        return scales

    @property
    def scale(self) -> Scale:
        """The one scale of a block."""
        (scale,) = self.scales
        return scale

    @property
    def channels(self) -> list[str]:
        return [" ".join(parts) for parts in itertools.product(self.samplers, self.descriptors, self.regions)]

    @property
    def salient(self) -> bool:
        return any("salient" in region for region in self.regions)

    def conflict(self, kernel: str) -> str:
        """What makes these settings unusable together, if anything."""
        signed, tokens = self.encoding in ("fisher", "mean"), "tokens" in self.descriptors
        conflicts = {
            f"'encoding: {self.encoding}' needs 'kernel: linear'": signed and kernel != "linear",
            f"'encoding: {self.encoding}' needs 'pooling: sum'": signed and self.pooling != "sum",
            "'tokens' needs a branch to itself, with 'samplers: dense'": tokens
            and (len(self.descriptors) > 1 or self.samplers != ("dense",)),
            "'selection' ranks by the first descriptor, which must be a kind of SIFT": self.selection != "all"
            and "sift" not in self.descriptors[0],
        }
        return next((text for text, holds in conflicts.items() if holds), "")


class Fitting(Settings):
    kernel: Literal["chi2", "linear"] = "chi2"
    weights: Literal["given", "learn-scales", "learn-channels"] = "given"
    classifier: Literal["one-vs-one", "one-vs-rest", "ridge"] = "one-vs-rest"
    a: Several[PositiveFloat] = (1.0, 2.0, 4.0)
    c: Several[PositiveFloat] = (1.0, 10.0, 100.0)
    folds: int = Field(3, ge=2)


class Recipe(Branch, Fitting):
    branches: tuple[dict[str, Any], ...] = Field(({},), min_length=1)
    shard_size: PositiveInt = 128

    @property
    def blocks(self) -> list[Branch]:
        """Each branch, laid over the recipe's own keys, at each scale that has a weight."""
        shared = dict(self.part(Branch))
        branches = [settings.validate(Branch, shared | branch, "'branches'") for branch in self.branches]
        return [b.part(Branch, scales={s: w}) for b in branches for s, w in sorted(b.scales.items()) if w]

    def anchored(self) -> Self:
        """With folders of weights as absolute paths, so that jobs and the model find them from anywhere."""

        def anchor(keys: dict[str, Any]) -> dict[str, Any]:
            folder = Path(keys.get("network", "")).expanduser()
            return keys | {"network": str(folder.resolve())} if "network" in keys and folder.is_dir() else keys

        return self.model_copy(update=anchor(dict(self)) | {"branches": tuple(map(anchor, self.branches))})

    @property
    def networks(self) -> set[str]:
        """The pretrained networks that it needs."""
        return {block.network for block in self.blocks if "tokens" in block.descriptors}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for block in self.blocks:
            if conflict := block.conflict(self.kernel):
                raise ValueError(conflict)
        return self


def load_recipe(name: str | Path, changes: Mapping[str, Any] | None = None, beside: Path = Path()) -> Recipe:
    """A recipe by name or path. A change holds in every branch."""
    values, changes = settings.read("recipe", name, beside), dict(changes or {})
    where = f"the recipe '{name}'"
    recipe = settings.validate(Recipe, values | changes, where)
    branches = [{key: value for key, value in branch.items() if key not in changes} for branch in recipe.branches]
    if "branches" not in changes:
        recipe = settings.validate(Recipe, values | changes | {"branches": branches}, where)
    return recipe.anchored()
