"""The typed experiment: a data set, the recipes to compare on it, and what was claimed of them."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, PositiveInt, model_validator

from salbow import settings
from salbow.datasets.sources import SOURCES
from salbow.pictures import Levels
from salbow.recipe import Block, Recipe, Several, load_recipe
from salbow.settings import Settings


class Claim(Settings):
    """That the recipe `better` scores higher than the recipe `than`."""

    says: str
    better: str
    than: str


class Sweep(Settings):
    """Accuracy against one setting: `points` maps each value to the name of a recipe."""

    title: str
    axis: str
    points: dict[float, str]


class Own(Settings):
    """People's own pictures, and how to read and score them: the options of `salbow train`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    images: str = ""  # a folder or a table
    image_folder: str = ""
    path_column: str = ""
    label_column: str = ""
    group_column: str = ""
    label_pattern: str = ""
    group_pattern: str = ""
    exclude: Several[str] | None = None
    folds: int | None = Field(None, ge=1, le=100)

    def reading(self) -> dict[str, Any]:
        """The keywords of `read_dataset`."""
        texts = {key: value or None for key, value in self if key.endswith(("_column", "_pattern"))}
        return texts | {"images": Path(self.image_folder) if self.image_folder else None, "exclude": self.exclude or ()}


class Experiment(Own):
    title: str
    dataset: str = ""  # a benchmark, or "demo"
    splits: PositiveInt = 3
    train_per_class: PositiveInt | None = None
    max_test_per_class: PositiveInt | None = None
    recipes: dict[str, Recipe] = Field(min_length=1)  # the first is the one that the report examines closely
    published: dict[str, float] = Field(default_factory=dict)  # in percent, for our recipes and for other work
    published_seconds: dict[str, tuple[float | None, float]] = Field(default_factory=dict)  # training; one test picture
    published_recalls: dict[str, dict[str, float]] = Field(default_factory=dict)  # by recipe or work, and class
    published_changes: dict[str, list[int]] = Field(default_factory=dict)  # the diffusion paper's Table 3
    claims: tuple[Claim, ...] = ()
    sweeps: tuple[Sweep, ...] = ()
    figures: tuple[Literal["diffusion", "rescued"], ...] = ()

    def shown(self, levels: Levels = ()) -> Block:
        """The block whose view of the pictures the report shows: the first that uses saliency, if any does."""
        blocks = [block for recipe in self.recipes.values() for block in recipe.blocks(levels)]
        return next((block for block in blocks if block.scale != "T0" or block.salient), blocks[0])

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        if self.dataset and self.images:
            raise ValueError("give 'dataset' or 'images', not both")
        if not self.images and self.dataset not in ("demo", *SOURCES):
            known = ", ".join(("demo", *SOURCES))
            raise ValueError(f"there is no dataset '{self.dataset}'. Give 'images', or one of: {known}")
        named = {name for claim in self.claims for name in (claim.better, claim.than)}
        named |= {name for sweep in self.sweeps for name in sweep.points.values()}
        named |= {*self.published_changes, *(("T0", "Tm", "TM") if "rescued" in self.figures else ())}
        if unknown := sorted(named - set(self.recipes)):
            raise ValueError(f"'{unknown[0]}' is none of its recipes: {', '.join(self.recipes)}")
        return self


def load_experiment(name: str | Path, changes: dict[str, Any] | None = None) -> Experiment:
    """An experiment by name or path, with `changes` made to each of its recipes.

    In the file, a recipe is a name, or a mapping of changes with the name under `extends`.
    """
    values: dict[str, Any] = {"title": Path(name).stem, "recipes": {"default": "default"}} | settings.read(
        "experiment", name
    )
    for key in ("images", "image_folder"):
        if key in values and (beside := Path(name).parent / str(values[key])).exists():
            values[key] = str(beside)
    for title, recipe in values["recipes"].items() if isinstance(values["recipes"], dict) else ():
        own = dict(recipe) if isinstance(recipe, dict) else {"extends": recipe}
        values["recipes"][title] = load_recipe(own.pop("extends", ""), own | (changes or {}), Path(name).parent)
    return settings.validate(Experiment, values, f"the experiment '{name}'")
