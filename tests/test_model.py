import json
import os
import pickle
import shutil

import numpy as np
import psutil
import pytest
from PIL import Image
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

import salbow as api
from running import rows, salbow, train
from salbow.classifier import _as_file
from salbow.fingerprints import digest
from salbow.pictures import decode
from using import command

QUICK = {"recipe": "fast", "settings": {"size": 96, "words": 8, "sample": 5000}}


@pytest.fixture(scope="module")
def photos(trained):
    """Paths and labels, by role."""
    paths = {role: sorted((trained / "photos" / role).glob("*/*")) for role in ("train", "test")}
    return {role: (found, [path.parent.name for path in found]) for role, found in paths.items()}


@pytest.fixture(scope="module")
def fitted(photos):
    return api.ImageClassifier(**QUICK).fit(*photos["train"])


@pytest.mark.parametrize("recipe", ["", "fast", "patch-selection", "default"])
def test_a_picture_gets_one_answer_everywhere(trained, make_photos, tmp_path, recipe, request):
    if recipe == "default":
        request.getfixturevalue("weights")
    run, folder = trained / "run", trained / "photos"
    if recipe:
        run, folder = tmp_path / "run", make_photos(tmp_path / "photos", ("cat", "cup"), count=13)
        train(folder, run, recipe=recipe, set={"size": 96})
    paths = sorted(folder.glob("test/*/*"))
    expected, model = [(r["predicted"], r["probability"]) for r in rows(run / "predictions.csv")], tmp_path / "m.h5"
    shutil.copy(run / "model.h5", model)
    shutil.rmtree(tmp_path / "run", ignore_errors=True)

    batch = rows(command("predict", model, folder / "test"))
    assert [(row["label"], row["probability"]) for row in batch] == expected
    classifier = api.load(model)
    assert f"{classifier.predict_proba(paths[4:5]).max():.4f}" == batch[4]["probability"]
    for sources in (paths, [api.read_image(path) for path in paths]):
        chances = [f"{p:.4f}" for p in classifier.predict_proba(sources).max(axis=1)]
        assert list(zip(classifier.predict(sources), chances, strict=True)) == expected


def test_fit_is_the_pipeline_of_train(trained, photos, tmp_path):
    paths, labels = photos["train"]
    table = "".join(f"{p},{p.parent.name},{role}\n" for role in photos for p in photos[role][0])
    (tmp_path / "table.csv").write_text("path,label,split\n" + table)
    train(tmp_path / "table.csv", tmp_path / "run", recipe="dense", set={"words": 50, "sample": 5000})
    ours = api.ImageClassifier("dense", {"words": 50, "sample": 5000}).fit(paths, labels)
    theirs = api.load(tmp_path / "run/model.h5")
    np.testing.assert_allclose(
        ours.predict_proba(photos["test"][0]), theirs.predict_proba(photos["test"][0]), atol=1e-6
    )


def test_scikit_learn_can_drive_it(photos, tmp_path):
    paths, labels = photos["train"]
    numbers = np.unique(labels, return_inverse=True)[1] * 5
    reader = FunctionTransformer(lambda paths: np.stack([api.read_image(path) for path in paths]))
    pipeline = clone(make_pipeline(reader, api.ImageClassifier(**QUICK)))
    assert cross_val_score(pipeline, np.array(paths), numbers, cv=2, error_score="raise").mean() > 0.7
    pipeline.fit(paths, numbers)[-1].save(tmp_path / "model.h5")
    loaded = api.load(tmp_path / "model.h5")
    assert loaded.classes_.tolist() == [0, 5, 10] and loaded.predict(paths).tolist() == numbers.tolist()


def test_the_streamed_fit_is_the_kernels(photos, monkeypatch):
    classifier = api.ImageClassifier("fast", QUICK["settings"] | {"weights": "given", "c": 10})
    plain = classifier.fit(*photos["train"]).model_.machine
    monkeypatch.setattr("salbow.pipeline.training.KERNEL_LIMIT", 20)
    monkeypatch.setattr("salbow.pipeline.training.TUNING_LIMIT", 20)
    streamed = classifier.fit(*photos["train"]).model_.machine
    assert not np.array_equal(streamed.bias, plain.bias)
    for channel, weights in plain.basis.items():
        np.testing.assert_allclose(streamed.basis[channel], weights, atol=1e-4)


def test_predict_flags_strangers_and_explains_bad_files(fitted, photos, tmp_path):
    fitted.save(tmp_path / "model.h5")
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (160, 160, 3), np.uint8)).save(tmp_path / "noise.png")
    Image.new("RGB", (160, 160), "white").save(tmp_path / "blank.png")
    (tmp_path / "bad.jpg").write_text("no picture")
    given = [tmp_path / name for name in ("noise.png", "blank.png", "bad.jpg", "absent.png")]
    noise, blank, bad, absent, *known = rows(
        salbow("predict", tmp_path / "model.h5", *given, *photos["test"][0]).stdout
    )
    assert noise["unfamiliar"] == blank["unfamiliar"] == "true"
    assert sum(row["unfamiliar"] == "true" for row in known) <= 2
    assert "not a picture" in bad["error"] and "no such file" in absent["error"] and not bad["label"]
    assert all(row["runner_up"] != row["label"] and row["runner_up_probability"] <= row["probability"] for row in known)


def test_predict_writes_utf_8_in_any_locale(trained, photos, tmp_path):
    shutil.copy(photos["test"][0][0], tmp_path / "é 花.png")
    said = salbow("predict", trained / "run/model.h5", tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert rows(said.stdout)[0]["path"].endswith("é 花.png")


def test_fit_replaces_workers_that_have_ended(fitted, photos):
    workers = [child for child in psutil.Process().children() if "LokyProcess" in str(child.cmdline())]
    assert workers
    workers[0].kill()
    psutil.wait_procs(workers, 10)
    again = api.ImageClassifier(**QUICK).fit(*photos["train"])
    np.testing.assert_array_equal(again.predict_proba(photos["test"][0]), fitted.predict_proba(photos["test"][0]))


def test_evaluate_agrees_with_train(trained):
    ours = json.loads(command("evaluate", trained / "run/model.h5", trained / "photos"))
    theirs = json.loads((trained / "run/metrics.json").read_text())
    assert ours["pictures"] == 18 and ours["balanced_accuracy"] == pytest.approx(theirs["balanced_accuracy"])
    assert ours["interval"] == pytest.approx(theirs["interval"]) and ours["left_out"]["not_test"] == 30


def test_a_model_knows_its_training_pictures_and_no_others(trained, photos, tmp_path):
    shutil.copytree(trained / "photos", tmp_path / "photos", ignore=shutil.ignore_patterns("1[0-2].png"))
    train(trained / "photos", tmp_path / "all", recipe="fast", set={"size": 96})
    train(tmp_path / "photos", tmp_path / "fewer", recipe="fast", set={"size": 96})
    content = (tmp_path / "all/model.h5").read_bytes()
    assert content == (tmp_path / "fewer/model.h5").read_bytes() and b".png" not in content
    learned = api.load(tmp_path / "all/model.h5").model_.learned
    for role, (paths, _) in photos.items():
        assert {learned.has_file(digest(path.read_bytes())) for path in paths} == {role == "train"}


@pytest.mark.filterwarnings("ignore:invalid value")
def test_scikit_learns_checks_that_need_no_table_of_numbers():
    for name in (
        *("estimator_cloneable", "estimator_repr", "estimator_tags_renamed", "valid_tag_types", "mixin_order"),
        *("no_attributes_set_in_init", "parameters_default_constructible", "get_params_invariance", "set_params"),
        *("do_not_raise_errors_in_init_or_set_params", "estimators_unfitted", "requires_y_none"),
        *("supervised_y_no_nan", "classifiers_regression_target", "fit2d_1sample"),
    ):
        getattr(estimator_checks, f"check_{name}")("ImageClassifier", api.ImageClassifier("fast"))


@pytest.mark.parametrize(
    "y, message",
    [
        (["cat", np.nan, "cup"], "NaN"),
        (["cat", None, "cup"], "None"),
        ([0.5, 1.5, 2], "continuous"),
        ([[0, 2], [1, 0], [3, 1]], "multioutput"),
        ([0, 1], "3 pictures, 2 labels"),
    ],
)
def test_fit_refuses_what_are_no_labels(y, message):
    with pytest.raises(ValueError, match=message):
        api.ImageClassifier("fast").fit([np.zeros((9, 9))] * 3, y)


def test_several_labels_from_a_matrix_with_an_empty_column(photos, tmp_path):
    def matrix(labels):
        return np.array([[label != "rocket", False, label != "cat"] for label in labels], int)

    classifier = api.ImageClassifier(**QUICK, cores=-1).fit(photos["train"][0], matrix(photos["train"][1]))
    paths, labels = photos["test"]
    answers = classifier.predict(paths)
    assert (answers == matrix(labels)).mean() > 0.9 and not answers[:, 1].any()
    classifier.save(tmp_path / "model.h5")
    for copy in (api.load(tmp_path / "model.h5"), pickle.loads(pickle.dumps(classifier))):
        np.testing.assert_array_equal(copy.predict_proba(paths) > 0.5, answers)


@pytest.mark.parametrize("mode", ["P", "CMYK", "floats"])
def test_a_picture_in_memory_is_read_as_its_colours(fitted, photos, mode):
    pictures = [Image.open(path) for path in photos["test"][0][::6]]
    given = [np.array(p, np.float32) if mode == "floats" else p.convert(mode) for p in pictures]
    if mode == "floats":
        for picture in given:
            picture[:4, :4] = 256.5
    plain = pictures if mode == "floats" else [np.asarray(p.convert("RGB")) for p in given]
    np.testing.assert_allclose(fitted.predict_proba(given), fitted.predict_proba(plain), atol=0.03)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "uint16", ">u2", "int16", "int64", "float32", "float64"])
def test_fit_sees_the_pixels_that_predict_sees(dtype, tmp_path):
    for channels in ((), (1,), (2,), (3,), (4,), (5,), (12,)):
        plain = np.random.default_rng(0).integers(0, 4000, (20, 30, *channels))
        marked = np.where(plain < 2000, 4095 * (plain < 1500), plain)  # its last channel passes for transparency
        filled = np.where(plain < 200, 32767, plain)
        for array in (values.astype(dtype) for values in (plain, marked, filled)):
            ours, theirs = decode(_as_file(array, tmp_path)).pixels, decode(array).pixels
            np.testing.assert_array_equal(ours, theirs, strict=True)


def test_fit_learns_from_the_fifth_channel_of_deep_arrays():
    pictures, labels = np.random.default_rng(0).integers(900, 1100, (28, 48, 48, 5), np.uint16), np.arange(28) % 2
    pictures[labels == 1, ..., 4] *= 3
    settings = {"size": 48, "regions": "1x1", "branches": [{"descriptors": "colour", "words": 16, "components": 22}]}
    classifier = api.ImageClassifier("fast", settings).fit(pictures[:20], labels[:20])
    assert len(classifier.model_.levels) == 5 and classifier.score(pictures[20:], labels[20:]) == 1
