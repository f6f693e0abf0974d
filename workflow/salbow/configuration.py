"""The workflow's typed configuration. config/README.md explains each key."""

import sys
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from salbow import settings
from salbow.datasets.benchmarks import present, read_benchmark
from salbow.datasets.dataset import Dataset
from salbow.datasets.demo import demo_dataset
from salbow.errors import SalbowError
from salbow.experiment import Experiment, Own, load_experiment
from salbow.recipe import Several, load_recipe
from salbow.weights import require_reachable

TRAIN = "train"  # the experiment that `images` makes


class Config(Own):
    data: Path = Path("data")
    results: Path = Path("results")
    experiments: Several[Path] | None = None
    set: dict[str, Any] = Field(default_factory=dict)
    recipe: str = "default"
    out: Path | None = None

    @cached_property
    def files(self) -> dict[str, Path]:
        """Each experiment's file, by its name."""
        files = {name: Path(name) for name in settings.shipped("experiment")}
        return files | {path.stem: path for path in self.experiments or ()} | ({TRAIN: Path()} if self.images else {})

    def experiment(self, name: str) -> Experiment:
        if not (self.images and name == TRAIN):
            return load_experiment(self.files[name], self.set)
        recipe, title = Path(self.recipe).stem, Path(self.images).resolve().name
        recipes = {recipe: load_recipe(self.recipe, self.set)}
        return Experiment(title=f"{title}, with the recipe {recipe}", recipes=recipes, **dict(self.part(Own)))

    def dataset(self, experiment: Experiment, *, preview: bool) -> Dataset:
        """The experiment's pictures. A `preview` paints no demo."""
        if experiment.images:
            from salbow.datasets.own import read_dataset

            return read_dataset(Path(experiment.images), ignore=self.out or self.results, **experiment.reading())
        if experiment.dataset == "demo":
            return demo_dataset(self.results / "demo-pictures", imagined=preview)
        protocol = experiment.model_dump(include={"splits", "train_per_class", "max_test_per_class"})
        return read_benchmark(experiment.dataset, self.data, **protocol)

    def anchored(self) -> Self:
        """With absolute paths, also those of networks, so that it means the same from any folder."""
        paths = {
            key: str(Path(value).absolute()) for key in ("images", "image_folder") if (value := getattr(self, key))
        }
        recipe, changes = load_recipe(self.recipe, self.set), self.set
        changes = changes | ({"branches": recipe.branches} if recipe.networks else {})
        name = self.recipe if self.recipe in settings.shipped("recipe") else str(Path(self.recipe).absolute())
        return self.model_copy(update=paths | {"recipe": name, "set": changes})

    def folder(self, name: str) -> Path:
        return self.out if self.out and name == TRAIN else self.results / name

    def has_model(self, name: str) -> bool:
        """Whether the experiment is on people's own pictures."""
        if self.files[name] in (self.experiments or ()):
            return "images" in settings.read("experiment", self.files[name])
        return name == TRAIN

    def runnable(self) -> list[str]:
        """What `images` names; or else the demo, and each experiment whose data and networks can be had."""
        if self.images:
            return [TRAIN]
        names, absent = [], []
        for name in self.files:
            experiment = self.experiment(name)
            if experiment.dataset not in ("", "demo") and not present(experiment.dataset, self.data):
                absent.append(name)
                continue
            try:
                for network in {network for recipe in experiment.recipes.values() for network in recipe.networks}:
                    require_reachable(network)
                names.append(name)
            except SalbowError as error:
                print(f"Not run: {name}. {error}", file=sys.stderr)
        if absent:
            print(f"Not run, as their data is not in {self.data}: {', '.join(absent)}.", file=sys.stderr)
            print(f"Get it with: snakemake download --cores 1 --config data={self.data}", file=sys.stderr)
        return names
