import json
import os
import shutil

import h5py
import numpy as np
import pytest
from PIL import Image

from running import artifacts, rows, salbow, small, stages
from salbow.datasets.dataset import Dataset, Picture
from salbow.errors import SalbowError
from salbow.pipeline.plan import KERNEL_LIMIT, Plan, split_of
from salbow.pipeline.shards import shards
from salbow.recipe import load_recipe

PIXEL_STAGES = ("saliency", "lambda", "diffusion", "sift")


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


def test_test_pictures_and_their_labels_change_nothing_that_is_fitted(copy, trained, tmp_path):
    test = tmp_path / "photos/test"
    (test / "cat").rename(test / "other")
    (test / "cup").rename(test / "cat")
    (test / "other").rename(test / "cup")
    assert copy().keys() == {"svm", "model", "report", "publish"}
    before, after = (salbow("predict", folder / "run/model.h5", test).stdout for folder in (trained, tmp_path))
    assert before == after


def test_moving_touching_and_other_cores_repeat_no_work(copy, tmp_path):
    assert copy().keys() == {"report", "publish"}
    for path in (tmp_path / "photos").rglob("*"):
        os.utime(path)
    shutil.rmtree(tmp_path / "run/.snakemake")
    assert not copy("--cores", 1)


@pytest.mark.parametrize("name", ["00.png", "new.png"])
def test_a_replaced_or_added_picture_reruns_its_own_shard(copy, trained, tmp_path, name):
    place = tmp_path / "photos/train/cat"
    Image.open(place / "00.png").rotate(90).save(place / name)
    rerun, all_shards = copy(), stages(artifacts(trained / "run/artifacts"))["saliency"]
    assert 1 <= rerun["saliency"] <= (2 if name == "00.png" else 1) < all_shards
    assert rerun["lambda"] == rerun["diffusion"] == rerun["saliency"] == rerun["sift"] / 3


def test_a_corrected_label_reruns_no_stage_of_pixels(copy, tmp_path):
    (tmp_path / "photos/train/cat/00.png").rename(tmp_path / "photos/train/cup/moved.png")
    rerun = copy()
    assert rerun["svm"] == 1 and not any(rerun[stage] for stage in PIXEL_STAGES)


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
    assert "Report:" in salbow("train", photos, "--out", out, "--set", "words=8").stdout
    role = {row["path"]: row["split"] for row in rows(out / "split.csv")}
    assert all(role[f"cup/{n:02}.png"] == role[f"cup/{n:02}.JPG"] for n in range(16))
    assert [row["file"] for row in rows(out / "tables/skipped.csv")] == ["cat/broken.jpg"]
    assert {row["picture"] for row in rows(out / "tables/disputed.csv")} == {"cat/01.png", "rocket/twice.png"}
    assert "refitted" in (out / "report.html").read_text()
    with h5py.File(out / "model.h5") as model:
        assert len(model["known"]) == 68


@pytest.mark.parametrize("recipe", ["default", "fast", "dense", "patch-selection", "combined"])
def test_three_pictures_a_class_train(make_photos, tmp_path, recipe):
    photos = make_photos(tmp_path / "photos", labels=("NA", "01"), split=False, count=3)
    assert "means little" in salbow("train", photos, "--out", tmp_path / "run", "--recipe", recipe).stdout
    assert {row["label"] for row in rows(salbow("predict", tmp_path / "run/model.h5", photos).stdout)} == {"NA", "01"}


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


def test_past_the_kernels_limit_only_a_streamed_recipe_is_planned(tmp_path):
    digests = [f"{n * 2654435761 % 2**32:08x}" for n in range(KERNEL_LIMIT + 1)]
    dataset = Dataset([Picture(d, d, (d[-1],), ("train",), digest=d) for d in digests])
    given = shards({d: d for d in digests}, 1000), split_of(dataset, 0), dataset.classes, ["train"]
    with pytest.raises(SalbowError, match=r"at most 8,000.*'fast'"):
        Plan(tmp_path).classifier(load_recipe("default"), *given)
    (plan := Plan(tmp_path)).classifier(load_recipe("fast"), *given)
    assert {len(job.arguments["columns"].digests) for job in plan.jobs.values() if job.stage == "kernel"} == {3200}


def test_the_users_own_files_are_not_overwritten(trained, tmp_path):
    (tmp_path / "split.csv").write_text("mine")
    for source in (tmp_path / "split.csv", trained / "photos"):
        assert "would overwrite" in salbow("train", source, "--out", tmp_path, fails=True).stderr
    assert (tmp_path / "split.csv").read_text() == "mine"
