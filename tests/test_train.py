import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from PIL import Image

import salbow as api
from running import artifacts, experiment, rows, salbow, small, stages, train
from salbow.datasets.dataset import Dataset, Picture
from salbow.errors import SalbowError
from salbow.learning.limits import KERNEL_LIMIT
from salbow.pipeline.intake import Intake
from salbow.pipeline.plan import Plan
from salbow.pipeline.training import Training
from salbow.recipe import load_recipe


@pytest.fixture
def copy(trained, tmp_path):
    """Retrains a copy of the trained folder, and returns how many jobs of each stage that took."""
    shutil.copytree(trained, tmp_path, dirs_exist_ok=True)

    def retrain(*arguments, **changes):
        before = artifacts(tmp_path / "run/artifacts")
        salbow("train", tmp_path / "photos", "--out", tmp_path / "run", *small(**changes), *arguments)
        return stages(artifacts(tmp_path / "run/artifacts") - before)

    return retrain


def test_train_scores_the_users_own_test_pictures(trained):
    predictions, metrics = rows(trained / "run/predictions.csv"), json.loads((trained / "run/metrics.json").read_text())
    assert list(predictions[0]) == ["path", "label", "predicted", "probability"]
    assert len(predictions) == 18 and all(row["path"].startswith("test/") for row in predictions)
    assert metrics["accuracy"] == np.mean([row["label"] == row["predicted"] for row in predictions]) > 0.7
    assert metrics["interval"][0] < metrics["balanced_accuracy"] <= metrics["interval"][1] + 1e-9


def test_one_core_gives_the_same_predictions(trained, tmp_path):
    salbow("train", trained / "photos", "--out", tmp_path, *small(), "--cores", 1)
    assert rows(tmp_path / "predictions.csv") == rows(trained / "run/predictions.csv")


def test_prune_removes_what_is_unused_and_nothing_else(copy, tmp_path):
    copy(words=20)
    root = tmp_path / "run/artifacts"
    old = min(root.glob("codebook/*"), key=lambda folder: (folder / "codebook.h5").stat().st_mtime)
    outside = tmp_path / "outside"
    outside.mkdir()
    (root / "svm" / ("0" * 16)).symlink_to(outside)
    mine = [old / "notes.txt", root / "svm/mine.h5", outside / "svm.h5", tmp_path / "run/notes.h5"]
    for path in mine:
        path.write_text("mine")
    before = artifacts(root)
    assert "codebook" in salbow("prune", tmp_path / "run", input="n\n").stdout and artifacts(root) == before
    salbow("prune", tmp_path / "run", "--yes")
    assert stages(before - artifacts(root))["codebook"] == 6 and all(path.exists() for path in mine)
    assert not copy(words=20)
    assert "holds no salbow run" in salbow("prune", tmp_path / "photos", fails=True).stderr


def test_a_messy_folder_with_a_drawn_split(make_photos, tmp_path):
    photos = make_photos(tmp_path / "photos", split=False)
    (photos / "cat/broken.jpg").write_bytes(b"\xff\xd8\xff\xe0 cut short")
    (photos / "cat/Thumbs.db").write_bytes(b"x")
    for path in sorted((photos / "cup").iterdir()):
        Image.open(path).resize((140, 140)).save(path.with_suffix(".JPG"), quality=80)
    picture = Image.open(photos / "rocket/00.png")
    for name, odd in {"crop": picture.crop((70, 70, 85, 85)), "strip": picture.resize((900, 3))}.items():
        odd.save(photos / f"rocket/{name}.png")
    Image.new("L", (50, 50), 255).save(photos / "rocket/blank.png")
    shutil.copy(photos / "cat/01.png", photos / "rocket/twice.png")
    out = photos / "run"

    said = salbow("train", photos, "--out", out, "--dry-run").stdout
    assert "68 pictures in 3 classes" in said and "cat/broken.jpg" in said and not out.exists()
    assert "Report:" in salbow("train", photos, "--out", out, "--recipe", "classic", "--set", "words=8").stdout
    role = {row["path"]: row["fold"] for row in rows(out / "split.csv")}
    assert all(role[f"cup/{n:02}.png"] == role[f"cup/{n:02}.JPG"] for n in range(16))
    assert [row["file"] for row in rows(out / "tables/skipped.csv")] == ["cat/broken.jpg"]
    assert {row["picture"] for row in rows(out / "tables/disputed.csv")} == {"cat/01.png", "rocket/twice.png"}
    assert "fitted on all the pictures" in (out / "report.html").read_text()
    with h5py.File(out / "model.h5") as model:
        assert len(model["known"]) == 68


@pytest.mark.parametrize("recipe", ["default", "classic", "fast", "patch-selection", "combined"])
def test_three_pictures_a_class_train(make_photos, tmp_path, recipe, request):
    if recipe == "default":
        request.getfixturevalue("weights")
    photos = make_photos(tmp_path / "photos", labels=("NA", "01"), split=False, count=3)
    train(photos, tmp_path / "run", recipe=recipe, set={"size": 64})
    assert "means little" in (tmp_path / "run/metrics.json").read_text()
    assert set(api.load(tmp_path / "run/model.h5").predict(list(photos.glob("*/*")))) == {"NA", "01"}


def test_short_refusals(make_photos, tmp_path):
    (tmp_path / "empty").mkdir()
    one = make_photos(tmp_path / "one", labels=["cat"], split=False, count=3)
    for arguments, message in (
        ([tmp_path / "empty"], "no picture"),
        ([one], "one class"),
        ([one, "--set", "x"], "KEY="),
    ):
        said = salbow("train", *arguments, "--out", tmp_path / "run", fails=True).stderr
        assert message in said.lower() or message in said
        assert len(said.splitlines()) == 1


@pytest.mark.parametrize("recipe", ["default", "pretrained", "fast"])
def test_past_the_kernels_limit_only_a_streamed_recipe_is_planned(tmp_path, recipe):
    pictures = [Picture(str(n), str(n), (str(n % 7),), ("train",), digest=f"{n:032}") for n in range(KERNEL_LIMIT + 1)]
    intake = Intake(plan := Plan(tmp_path, 1, preview=True), Dataset(pictures))
    with pytest.raises(SalbowError, match=r"at most 8,000.*'fast'"):
        Training(intake, intake.dataset, load_recipe("dense"), ()).model()
    Training(intake, intake.dataset, load_recipe(recipe), ()).model()
    plan.save()
    (columns,) = {job.inputs["columns"] for job in plan.jobs.values() if job.stage == "kernel"}
    assert len(json.loads(Path(columns).read_text())) == 3200


def test_one_group_gives_a_model_and_says_why_there_is_no_score(make_photos, tmp_path):
    photos = make_photos(tmp_path / "photos", split=False, count=4)
    train(photos, tmp_path / "run", recipe="fast", group_pattern="png")
    metrics = json.loads((tmp_path / "run/metrics.json").read_text())
    assert metrics["balanced_accuracy"] is None and "of one group" in metrics["verdict"][0]
    assert api.load(tmp_path / "run/model.h5").predict([photos / "cup/00.png"]) == ["cup"]


def test_a_second_folder_for_the_same_artifacts_is_protected_too(copy, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/split.csv").write_text("mine")
    with pytest.raises(SalbowError, match="would overwrite"):
        experiment("train", images=str(tmp_path / "photos"), results=tmp_path / "run/artifacts", out=tmp_path / "other")


def test_the_users_own_files_are_not_overwritten(trained, tmp_path):
    (tmp_path / "split.csv").write_text("mine")
    for source in (tmp_path / "split.csv", trained / "photos"):
        assert "would overwrite" in salbow("train", source, "--out", tmp_path, fails=True).stderr
    assert (tmp_path / "split.csv").read_text() == "mine"
