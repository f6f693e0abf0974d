"""salbow as a scikit-learn estimator."""

import io
import os
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import joblib
import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d

from salbow import hdf5
from salbow.cores import available, threaded
from salbow.datasets.dataset import Dataset, Picture
from salbow.datasets.splits import merge_groups
from salbow.errors import SalbowError
from salbow.files import write_whole
from salbow.fingerprints import digest
from salbow.model import Model
from salbow.pictures import UnreadablePicture, decode
from salbow.pictures.transparency import split_alpha
from salbow.pipeline.intake import Intake, pinned
from salbow.pipeline.plan import Plan
from salbow.pipeline.training import Training
from salbow.pipeline.workers import carry_out, warm_up
from salbow.prediction import answers
from salbow.recipe import Recipe, load_recipe
from salbow.weights import fetch_weights


class ImageClassifier(ClassifierMixin, BaseEstimator):
    """Classifies pictures, given as paths, Pillow pictures or arrays of any sizes.

    `recipe` is a name or a YAML file, and `settings` changes its keys. `cores` is all of them by default or with -1.
    `fit` runs the jobs of `salbow train` in a temporary folder.
    """

    def __init__(
        self, recipe: str | Path = "default", settings: dict[str, Any] | None = None, cores: int | None = None
    ) -> None:
        self.recipe, self.settings, self.cores = recipe, settings, cores

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`y` has a label for each picture or, for several labels, a row of 0 and 1.

        Pictures that share a group, or repeat one another, stay together while settings are chosen.
        """
        recipe, sources, cores = load_recipe(self.recipe, self.settings), _sources(X), self._cores()
        classes, labels, several = _labels(y)
        names = [""] * len(sources) if groups is None else [f"group {group}" for group in groups]
        if not len(sources) == len(labels) == len(names) or len(classes) < 2:
            raise SalbowError(
                f"fit needs two classes, and for each picture a label, and a group if any has one. It got "
                f"{len(sources)} pictures, {len(labels)} labels and {len(classes)} class{'es' * (len(classes) != 1)}."
            )
        for network in recipe.networks:  # here, since what a job says goes to its log
            fetch_weights(network)
        warm_up(cores)
        with tempfile.TemporaryDirectory(prefix="salbow-") as folder:
            paths = threaded(lambda source: _as_file(source, Path(folder)), sources, cores)
            rows = zip(paths, labels, names, strict=True)
            pictures = [Picture(path, path, tuple(map(str, own)), (), group) for path, own, group in rows]
            intake = Intake(Plan(Path(folder), cores), _Numbered(pictures, several, n_classes=len(classes)))
            model = Model.load(carry_out(intake.plan, lambda: _planned(intake, recipe)))
        self.model_, self.classes_ = replace(model, classes=classes.tolist()), classes
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities (pictures, classes), in the order of `classes_`."""
        scores = self._scores(X)
        return self.model_.machine.target.probabilities(scores)

    def predict(self, X: Any) -> np.ndarray:
        """A label for each picture or, for several labels, a row of 0 and 1."""
        scores, machine = self._scores(X), self.model_.machine
        return machine.target.answers(scores).astype(int) if machine.several else self.classes_[scores.argmax(axis=1)]

    def save(self, path: str | Path) -> None:
        """Write the model file that `load` and `salbow predict` read."""
        check_is_fitted(self)
        hdf5.write(Path(path), self.model_.contents(), {})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array, tags.input_tags.string = False, True, True
        tags.input_tags.allow_nan = tags.classifier_tags.multi_label = True
        return tags

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        rows = []
        for answer in answers(self.model_, _sources(X), self._cores()):
            if isinstance(answer, Exception):
                raise answer
            rows.append(answer.scores)
        return np.reshape(rows, (len(rows), len(self.classes_)))

    def _cores(self) -> int:
        if self.cores is not None and not (isinstance(self.cores, int | np.integer) and self.cores):
            raise SalbowError(f"'cores' cannot be {self.cores!r}. Give a count, or -1 for all of them.")
        return available(int(joblib.effective_n_jobs(self.cores or -1)))


def load(path: str | Path, network: str | Path | None = None) -> ImageClassifier:
    """The fitted classifier in a model file. A clone of it has the same recipe.

    `network` is a folder with the weights of the model's network, for a machine that cannot fetch them.
    """
    model = Model.load(path, network)
    classifier = ImageClassifier(settings=model.located.model_dump())
    classifier.model_, classifier.classes_ = model, np.array(model.classes)
    return classifier


@dataclass(frozen=True)
class _Numbered(Dataset):
    """Its labels are column numbers. A rare one keeps its column in a fold that has no picture of it."""

    n_classes: int = 0

    @property
    def classes(self) -> list[str]:
        return list(map(str, range(self.n_classes)))


def _planned(intake: Intake, recipe: Recipe) -> str:
    """The artifact of the model of all the pictures."""
    recipe = pinned(intake.plan, recipe)
    dataset, levels, _ = intake.survey(recipe, lambda dataset: replace(dataset, pictures=merge_groups(dataset)))
    if dataset.skipped:
        raise UnreadablePicture(*dataset.skipped[0])
    return Training(intake, dataset, recipe, levels).model()


def _labels(y: Any) -> tuple[np.ndarray, list[np.ndarray], bool]:
    """The classes, the numbers of each picture's, and whether it may have several."""
    if y is None:
        raise SalbowError("fit requires y to be passed, but the target y is None.")
    y = y.toarray() if issparse(y) else y
    cells = np.asarray(y, object)  # since numpy would turn a NaN among texts into "nan"
    if any(cell is None or (cell != cell) is not False for cell in map(_native, cells.flat)):
        raise SalbowError("y contains NaN or None. Leave out the pictures that have no label.")
    kind = type_of_target(y := np.array(cells.tolist()), "y")
    if kind == "multilabel-indicator" and np.isin(y, (0, 1)).all():
        return np.arange(y.shape[1]), list(map(np.flatnonzero, y)), True
    if kind not in ("binary", "multiclass"):
        raise SalbowError(f"Unknown label type: {kind}. y holds a class for each picture, or a row of 0 and 1.")
    classes, numbers = np.unique(column_or_1d(y, warn=True), return_inverse=True)
    return classes, list(numbers[:, None]), False


def _native(cell: Any) -> Any:
    return cell.item() if isinstance(cell, np.generic) else cell


def _sources(X: Any) -> list[Any]:
    if isinstance(X, str | bytes | os.PathLike) or hasattr(X, "getexif"):
        raise SalbowError("Give a list of pictures, even of one: [picture].")
    if len(getattr(X, "shape", ())) == 2 and X.shape[1] == 1:  # a column of paths
        return list(np.ravel(X))
    if isinstance(X, np.ndarray) and X.ndim == 3 and X.shape[2] in (3, 4):
        raise SalbowError("This looks like one colour picture. Give a list of pictures, even of one: [picture].")
    return list(X)


def _as_file(source: Any, folder: Path) -> str:
    """A picture in memory is saved with all its values and channels, so that workers read what `predict` would."""
    import tifffile

    if isinstance(source, str | os.PathLike):
        return str(Path(source).absolute())
    pixels, content = decode(source).pixels, source
    if not isinstance(source, bytes):
        # Deep values are stored as they came, since telling no-data from them twice is not the same as once.
        as_given = pixels.dtype != np.uint8 and not hasattr(source, "getexif")
        pixels, extra = np.atleast_3d(source) if as_given else pixels, ["unspecified"] * (pixels.shape[2] - 1)
        extra += ["unassalpha"] * (as_given and split_alpha(pixels)[1] is not None)
        layout: dict[str, Any] = {"planarconfig": "contig", "extrasamples": extra} if extra else {}
        pixels = pixels if extra else pixels[..., 0]
        tifffile.imwrite(image := io.BytesIO(), pixels, photometric="minisblack", metadata=None, **layout)
        content = image.getvalue()
    write_whole(path := folder / digest(content), content)
    return str(path)
