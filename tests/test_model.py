import json
import os
import shutil

import h5py
import numpy as np
import psutil
import pytest
from PIL import Image
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import salbow as api
from running import ROOT, rows, salbow
from salbow.explanation import evidence
from salbow.features.views import viewer
from salbow.model import Model

QUICK = {"recipe": "fast", "settings": {"words": 8, "sample": 5000}}


@pytest.fixture(scope="module")
def photos(trained):
    """Paths and labels, by role."""
    paths = {role: sorted((trained / "photos" / role).glob("*/*")) for role in ("train", "test")}
    return {role: (found, [path.parent.name for path in found]) for role, found in paths.items()}


@pytest.fixture(scope="module")
def fitted(photos):
    return api.ImageClassifier(**QUICK).fit(*photos["train"])


@pytest.mark.parametrize("recipe", ["", "fast", "patch-selection", "pretrained"])
def test_a_picture_gets_one_answer_everywhere(trained, photos, tmp_path, recipe, request):
    if recipe == "pretrained":
        request.getfixturevalue("weights")
    run, (paths, _) = tmp_path / "run" if recipe else trained / "run", photos["test"]
    if recipe:
        salbow("train", trained / "photos", "--out", run, "--recipe", recipe)
    expected, model = [(r["predicted"], r["probability"]) for r in rows(run / "predictions.csv")], tmp_path / "m.h5"
    shutil.copy(run / "model.h5", model)
    shutil.rmtree(tmp_path / "run", ignore_errors=True)

    batch = rows(salbow("predict", model, trained / "photos/test").stdout)
    assert [(row["label"], row["probability"]) for row in batch] == expected
    assert rows(salbow("predict", model, paths[4], "--cores", 1).stdout) == [batch[4]]
    classifier = api.load(model)
    for sources in (paths, [api.read_image(path) for path in paths]):
        chances = [f"{p:.4f}" for p in classifier.predict_proba(sources).max(axis=1)]
        assert list(zip(classifier.predict(sources), chances, strict=True)) == expected


def test_fit_is_the_pipeline_of_train(trained, photos, tmp_path):
    paths, labels = photos["train"]
    table = "".join(f"{p},{p.parent.name},{role}\n" for role in photos for p in photos[role][0])
    (tmp_path / "table.csv").write_text("path,label,split\n" + table)
    options = ["--recipe", "dense", "--set", "words=50", "--set", "sample=5000"]
    salbow("train", tmp_path / "table.csv", "--out", tmp_path / "run", *options)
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


def test_many_pictures_get_the_same_rows_on_one_core_and_two(trained, tmp_path):
    given = [trained / "run/model.h5", trained / "photos", tmp_path / "absent.png"]
    one, two = (rows(salbow("predict", *given, "--cores", cores).stdout) for cores in (1, 2))
    assert len(one) == 49 and one == two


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
    ours = json.loads(salbow("evaluate", trained / "run/model.h5", trained / "photos").stdout)
    theirs = json.loads((trained / "run/metrics.json").read_text())
    assert ours["pictures"] == 18 and ours["balanced_accuracy"] == pytest.approx(theirs["balanced_accuracy"])


def test_the_evidence_lies_on_the_object(fitted, photos, tmp_path):
    picture = np.full((160, 320, 3), 90, np.uint8)
    picture[:, 160:] = api.read_image(next(p for p in photos["train"][0] if p.parent.name == "cup"))
    chances, falls = evidence(fitted.model_, viewer(picture))
    assert fitted.classes_[chances.argmax()] == "cup" and falls.argmax() % 8 >= 4
    fitted.save(tmp_path / "model.h5")
    salbow("explain", tmp_path / "model.h5", photos["test"][0][0], "--out", tmp_path / "why.png")
    assert Image.open(tmp_path / "why.png").width == 1000


def test_filter_keeps_pictures_of_one_name_apart(photos, tmp_path):
    cat, cup = (path for path in photos["train"][0] if path.name == "00.png" and path.parent.name != "rocket")
    salbow("filter", cat, cup, "--out", tmp_path)
    first, second = rows(tmp_path / "lambda.csv")
    assert (first["stem"], second["stem"]) == ("00", "00-2") and int(first["Tm_steps"]) == int(first["TM_steps"]) // 3
    picture = api.read_image(cup)
    assert float(second["lambda"]) == pytest.approx(api.estimate_lambda(picture, api.saliency_map(picture)), rel=0.1)
    assert api.read_image(tmp_path / "00-2-TM-final.png").std() < picture.std()


def test_a_damaged_or_newer_model_is_refused(trained, tmp_path):
    whole = (trained / "run/model.h5").read_bytes()
    (tmp_path / "cut.h5").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "new.h5").write_bytes(whole)
    with h5py.File(tmp_path / "new.h5", "a") as file:
        file.attrs["model_format"] = "3"
    for name, message in (("cut.h5", "damaged"), ("new.h5", "Upgrade salbow"), ("none.h5", "no file")):
        with pytest.raises(ValueError, match=message):
            Model.load(tmp_path / name)


@pytest.mark.parametrize("path", sorted((ROOT / "tests/models").glob("*.h5")), ids=lambda path: path.stem)
def test_stored_models_of_every_format_still_answer(path, demo_pictures):
    stored = json.loads(path.with_suffix(".json").read_text())
    np.testing.assert_allclose(api.load(path).predict_proba(demo_pictures[23::24]), stored, atol=0.05)
