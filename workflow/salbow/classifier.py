"""salbow as a scikit-learn estimator."""

import hashlib
import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from salbow import hdf5
from salbow.cores import available, threaded
from salbow.datasets.dataset import Dataset, Picture
from salbow.datasets.splits import merge_groups
from salbow.errors import SalbowError
from salbow.model import Model
from salbow.pictures import UnreadablePicture, read_image
from salbow.pipeline.intake import Intake, pinned
from salbow.pipeline.plan import Plan
from salbow.pipeline.training import Training
from salbow.pipeline.workers import carry_out, warm_up
from salbow.prediction import answers
from salbow.recipe import Recipe, load_recipe


class ImageClassifier(ClassifierMixin, BaseEstimator):
    """Classifies pictures, given as paths or as arrays of any sizes.

    `recipe` is a name or a YAML file, `settings` changes its keys, and `cores` is all of them by default.
    `fit` runs the jobs of `salbow train` in a temporary folder.
    """

    def __init__(
        self, recipe: str | Path = "default", settings: dict[str, Any] | None = None, cores: int | None = None
    ) -> None:
        self.recipe, self.settings, self.cores = recipe, settings, cores

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Pictures that share a group, or repeat one another, stay together while settings are chosen."""
        recipe, sources, cores = (
            load_recipe(self.recipe, self.settings),
            _sources(X),
            min(self.cores or available(), available()),
        )
        classes, numbers = np.unique(np.ravel(y), return_inverse=True)
        if len(numbers) != len(sources) or len(classes) < 2:
            raise SalbowError(
                f"fit needs a label for each picture, and two classes. It got {len(sources)} pictures, "
                f"{len(numbers)} labels and {len(classes)} classes."
            )
        names = [""] * len(sources) if groups is None else [f"group {group}" for group in groups]
        warm_up(cores)
        with tempfile.TemporaryDirectory(prefix="salbow-") as folder:
            paths = threaded(lambda source: _as_file(source, Path(folder)), sources, cores)
            rows = zip(paths, numbers, names, strict=True)
            pictures = [Picture(path, path, (f"{k:09}",), (), group) for path, k, group in rows]
            intake = Intake(Plan(Path(folder), cores), Dataset(pictures))
            model = Model.load(carry_out(intake.plan, lambda: _planned(intake, recipe)))
        self.model_, self.classes_ = replace(model, classes=classes.tolist()), classes
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities (pictures, classes), in the order of `classes_`."""
        check_is_fitted(self)
        rows = []
        for answer in answers(self.model_, _sources(X), self.cores):
            if isinstance(answer, Exception):
                raise answer
            rows.append(answer.probabilities)
        return np.reshape(rows, (len(rows), len(self.classes_)))

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def save(self, path: str | Path) -> None:
        """Write the model file that `load` and `salbow predict` read."""
        check_is_fitted(self)
        hdf5.write(Path(path), self.model_.contents(), {})


def load(path: str | Path) -> ImageClassifier:
    """The fitted classifier in a model file. A clone of it has the same recipe."""
    model = Model.load(path)
    classifier = ImageClassifier(settings=model.recipe.model_dump())
    classifier.model_, classifier.classes_ = model, np.array(model.classes)
    return classifier


def _planned(intake: Intake, recipe: Recipe) -> str:
    """The artifact of the model of all the pictures."""
    recipe = pinned(intake.plan, recipe)
    dataset, levels, _ = intake.survey(recipe, find_repeats=True)
    if dataset.skipped:
        raise UnreadablePicture(*dataset.skipped[0])
    return Training(intake, replace(dataset, pictures=merge_groups(dataset)), recipe, levels).model()


def _sources(X: Any) -> list[Any]:
    if isinstance(X, str | os.PathLike):
        raise SalbowError("Give a list of pictures, even of one: [path].")
    if len(getattr(X, "shape", ())) == 2 and X.shape[1] == 1:  # a column of paths
        return list(np.ravel(X))
    if isinstance(X, np.ndarray) and X.ndim == 3 and X.shape[2] in (3, 4):
        raise SalbowError("This looks like one colour picture. Give a list of pictures, even of one: [picture].")
    return list(X)


def _as_file(source: Any, folder: Path) -> str:
    """An array is saved without loss, so that workers read it as they read any picture."""
    from PIL import Image

    if isinstance(source, str | os.PathLike):
        return str(Path(source).absolute())
    pixels = read_image(source)
    path = folder / f"{hashlib.sha256(pixels.data).hexdigest()}-{pixels.shape[0]}.ppm"
    Image.fromarray(pixels).save(path)
    return str(path)
