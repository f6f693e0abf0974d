"""The typed recipe. docs/recipes.md explains each key.

Keys are grouped by the stage that first needs them, and a stage is handed only its groups.
"""

import itertools
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar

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

from salbow import defaults, settings
from salbow.descriptors import LAYERS, descriptor
from salbow.errors import SalbowError
from salbow.fingerprints import fingerprint
from salbow.learning.grids import n_cells
from salbow.learning.limits import KERNEL_LIMIT, STREAM_LIMIT
from salbow.pictures import Levels, n_triples
from salbow.settings import Settings

_Item = TypeVar("_Item")
Several = Annotated[  # a list without repeats; one item needs no brackets
    tuple[_Item, ...],
    Field(min_length=1, max_length=64),
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
    AfterValidator(lambda items: tuple(dict.fromkeys(items))),
]
Scale = Literal["T0", "Tm", "TM"]
Sampler = Literal["dense", "harris-laplace", "dense-interest"]
Region = Literal["1x1", "2x2", "1x3", "4x4", "salient", "centre", "salient-centre"]
Kind = Literal["hard", "soft", "fisher", "mean", "moments"]

STOCK = settings.HOME / "config" / "vocabularies"
MAX_BRANCHES, MAX_CHANNELS = 32, 2000
MAX_PATCHES, MAX_CODE = 20_000_000, 50_000_000  # of one picture: at full size in a branch, and values in all channels
ORIGIN = "origin"  # what `moments` have in place of vocabularies


class Framing(Settings):
    size: int = Field(300, ge=32, le=4096)
    min_size: int = Field(64, ge=32, le=4096)


class Frame(Framing):
    """How pixels become RGB: at what size, by what levels, and from which three of their channels."""

    levels: Levels = ()
    triple: int = 0


class Diffusion(Settings):
    diffusion: Literal["saliency", "perona-malik"] = "saliency"
    tau: float = Field(defaults.TAU, gt=0, le=1e6)
    presmooth: float = Field(defaults.PRESMOOTH, ge=0, le=100)
    tolerance: NonNegativeFloat = defaults.TOLERANCE
    max_steps: int = Field(defaults.MAX_STEPS, ge=3, le=10_000)


class Sampling(Framing):
    samplers: Several[Sampler] = ("dense",)
    descriptors: Several[str] = ("sift",)
    bin_size: int = Field(8, ge=2, le=64)
    step: int = Field(4, ge=1, le=4096)
    zooms: Several[Annotated[float, Field(gt=0, le=4)]] = (1.0,)
    min_contrast: NonNegativeFloat = 0.0
    fade: NonNegativeFloat = 0.0
    network: str = defaults.NETWORK
    network_hash: str = ""
    outputs: Several[str] | None = None
    pixel_mean: tuple[float, float, float] = defaults.PIXEL_MEAN
    pixel_deviation: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = defaults.PIXEL_DEVIATION

    @property
    def needs_network(self) -> bool:
        return any("network" in descriptor(name).keys for name in self.descriptors)


class Vocabulary(Settings):
    encoding: Kind = "hard"
    words: int = Field(1500, ge=1, le=50_000)
    components: int = Field(62, ge=1, le=4096)
    sample: int = Field(100_000, ge=1000, le=100_000_000)
    seed: int = Field(0, ge=0, lt=2**64)


class Projection(Settings):
    lsda_dimensions: int = Field(30, ge=1, le=4096)
    lsda_neighbours: int = Field(5, ge=1, le=1000)
    lsda_alpha: float = Field(0.1, ge=0, le=1)


class Channel(NamedTuple):
    sampler: str
    descriptor: str
    region: str

    def __str__(self) -> str:
        return " ".join(self)


class Encoding(Sampling):
    selection: Literal["all", "lsda", "spread", "random"] = "all"
    keep: Several[Annotated[float, Field(gt=0, le=1)]] = (0.25, 0.5, 0.75)
    encoding: Kind = "hard"
    softness: PositiveFloat = 0.1
    pooling: Literal["sum", "max"] = "sum"
    regions: Several[Region] = ("1x1",)

    @property
    def channels(self) -> list[Channel]:
        return [Channel(*parts) for parts in itertools.product(self.samplers, self.descriptors, self.regions)]

    @property
    def salient(self) -> bool:
        return any("salient" in region for region in self.regions)


class Branch(Encoding, Diffusion, Vocabulary, Projection):
    scales: dict[Scale, NonNegativeFloat] = Field({"T0": 1.0})
    vocabulary: Literal["learned", "stock"] = "learned"

    @field_validator("scales")
    @classmethod
    def _weighted(cls, scales: dict[Scale, float]) -> dict[Scale, float]:
        if not any(scales.values()):
            raise ValueError("'scales' needs a weight above 0")
        return scales

    @property
    def vocabularies(self) -> tuple[str, ...]:
        """The names of what its patches are encoded against."""
        return {"mean": (), "moments": (ORIGIN,)}.get(self.encoding, self.descriptors)

    def stock_name(self, name: str) -> str:
        if name == ORIGIN:
            return f"{name}-{self.size}-{fingerprint(self.network_hash, *self.descriptors)}.h5"
        return f"{name}-{self.words}x{self.components}.h5"

    def stock(self, name: str) -> Path | None:
        """The shipped vocabulary of a descriptor, if it is wanted and there is one of this size."""
        path = STOCK / self.stock_name(name)
        wanted = name == ORIGIN or (self.vocabulary, self.encoding) == ("stock", "fisher")
        return path if wanted and path.is_file() else None

    @property
    def learns(self) -> bool:
        """Whether its codes depend on the training pictures, and not on a picture's own pixels alone."""
        return self.selection != "all" or not all(name == ORIGIN or self.stock(name) for name in self.vocabularies)

    @property
    def code_length(self) -> int:
        """The values of all its channels at one scale."""
        lengths = {"fisher": 2 * self.words * (self.components + 2), "hard": self.words, "soft": self.words}
        return sum(
            n_cells(region) * lengths.get(self.encoding, self.n_moments(name) * descriptor(name).width)
            for _, name, region in self.channels
        )

    def n_moments(self, name: str) -> int:
        """The mean; for `moments` also the deviation, and a layer's summary."""
        return 2 + (name in LAYERS) if self.encoding == "moments" else 1

    def conflict(self, kernel: str) -> str:
        """What makes these settings unusable together, if anything."""
        patches = sum((self.size * zoom / self.step) ** 2 for zoom in self.zooms)
        signed, grids = self.encoding not in ("hard", "soft"), [n for n in self.descriptors if descriptor(n).grid]
        mixed = len(self.descriptors) > 1 and not LAYERS.keys() >= set(self.descriptors)
        conflicts = {
            f"'size', 'zooms' and 'step' give over {MAX_PATCHES:,} patches a picture": patches > MAX_PATCHES,
            f"'encoding: {self.encoding}' needs 'kernel: linear'": signed and kernel != "linear",
            f"'encoding: {self.encoding}' needs 'pooling: sum'": signed and self.pooling != "sum",
            f"'{', '.join(grids)}' needs a branch to itself, with 'samplers: dense'": grids
            and (mixed or self.samplers != ("dense",)),
            "'selection' ranks by the first descriptor, which must be a kind of SIFT": self.selection != "all"
            and not descriptor(self.descriptors[0]).bytes,
        }
        return next((text for text, holds in conflicts.items() if holds), "")


class Block(Branch, Frame):
    """One branch, at one scale, on three of the pictures' channels."""

    scale: Scale = "T0"
    weight: float = 1.0


class Fitting(Settings):
    kernel: Literal["chi2", "linear"] = "chi2"
    weights: Literal["given", "learn-scales", "learn-channels"] = "given"
    classifier: Literal["one-vs-one", "one-vs-rest", "ridge"] = "one-vs-rest"
    a: Several[PositiveFloat] = (1.0, 2.0, 4.0)
    c: Several[PositiveFloat] = (1.0, 10.0, 100.0)
    folds: int = Field(3, ge=2, le=1000)


class Recipe(Branch, Fitting):
    branches: tuple[dict[str, Any], ...] = Field(({},), min_length=1, max_length=MAX_BRANCHES)
    shard_size: PositiveInt = 128

    @property
    def whole_branches(self) -> list[Branch]:
        """Each branch, laid over the recipe's own keys."""
        shared = dict(self.part(Branch))
        return [settings.validate(Branch, shared | branch, "'branches'") for branch in self.branches]

    def blocks(self, levels: Levels = ()) -> list[Block]:
        """For each three channels of the pictures: each branch, at each scale that has a weight."""
        return [
            Block.model_construct(**dict(branch), levels=levels, triple=triple, scale=scale, weight=weight)
            for triple in range(n_triples(levels))
            for branch in self.whole_branches
            for scale, weight in sorted(branch.scales.items())
            if weight
        ]

    @property
    def networks(self) -> set[str]:
        """The pretrained networks that it needs."""
        return {branch.network for branch in self.whole_branches if branch.needs_network}

    def require_streaming(self, count: int, levels: Levels) -> None:
        """That the classifier can be fitted with no kernel, from the products of its codes' values."""
        one, every = (sum(block.code_length for block in self.blocks(some)) for some in ((), levels))
        limit = f"takes at most {KERNEL_LIMIT:,}; there are {count:,}"
        if (self.classifier, self.kernel) != ("ridge", "linear") or one > STREAM_LIMIT:
            raise SalbowError(
                f"This recipe compares every pair of training pictures, and {limit}. "
                "Use 'default', 'fast' or 'pretrained', which take more."
            )
        if every > STREAM_LIMIT:
            raise SalbowError(
                f"These pictures' channels give {every:,} values a picture. Past {STREAM_LIMIT:,}, a fit compares "
                f"every pair of training pictures, and {limit}. Use fewer pictures, channels or 'words'."
            )

    def with_networks(self, changes: Callable[[Branch], dict[str, str]]) -> Self:
        """With changes to each branch that runs a network."""
        pairs = zip(self.branches, self.whole_branches, strict=True)
        branches = tuple(keys | changes(branch) if branch.needs_network else keys for keys, branch in pairs)
        return self.model_copy(update={"branches": branches})

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for branch in self.whole_branches:
            if conflict := branch.conflict(self.kernel):
                raise ValueError(conflict)
        blocks = self.blocks()
        if (count := sum(len(block.channels) for block in blocks)) > MAX_CHANNELS:
            raise ValueError(f"there are {count:,} channels, past the limit of {MAX_CHANNELS:,}")
        if (count := sum(block.code_length for block in blocks)) > MAX_CODE:
            raise ValueError(f"'words' and 'regions' give {count:,} values a picture, past the limit of {MAX_CODE:,}")
        return self


def block_channel(number: int, channel: Channel | str) -> str:
    """A channel's name among those of all blocks."""
    return f"{number} {channel}"


def load_recipe(name: str | Path, changes: Mapping[str, Any] | None = None, beside: Path = Path()) -> Recipe:
    """A recipe by name or path. A change holds in every branch."""
    values, changes = settings.read("recipe", name, beside), dict(changes or {})
    where = f"the recipe '{name}'"
    recipe = settings.validate(Recipe, values | changes, where)
    branches = [{key: value for key, value in branch.items() if key not in changes} for branch in recipe.branches]
    if "branches" not in changes:
        recipe = settings.validate(Recipe, values | changes | {"branches": branches}, where)
    return recipe.with_networks(_anchored)


def _anchored(branch: Branch) -> dict[str, str]:
    """A folder or file of weights as an absolute path, so that jobs and the model find it from anywhere."""
    folder = os.path.expanduser(branch.network)  # noqa: PTH111
    return {"network": os.path.realpath(folder)} if os.path.exists(folder) else {}  # noqa: PTH110
