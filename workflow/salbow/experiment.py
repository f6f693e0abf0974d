"""The typed experiment: a data set, the recipes to compare on it, and what was claimed of them."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from salbow import settings
from salbow.recipe import Recipe, load_recipe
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


class Experiment(Settings):
    title: str
    dataset: str  # a benchmark, or "demo"; empty for the user's own pictures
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

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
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
    values = settings.read("experiment", name)
    for title, recipe in values.get("recipes", {}).items():
        own = dict(recipe) if isinstance(recipe, dict) else {"extends": recipe}
        values["recipes"][title] = load_recipe(own.pop("extends", ""), own | (changes or {}), Path(name).parent)
    return settings.validate(Experiment, values, f"the experiment '{name}'")
