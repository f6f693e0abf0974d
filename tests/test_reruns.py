"""What a second run repeats, and that its results are those of a fresh folder."""

import os
import shutil
import sys

import h5py
import numpy as np
import pytest
from PIL import Image

from running import SMALL, artifacts, rows, salbow, stages, train
from salbow.model import Model

ENCODING = {"pictures", "saliency", "lambda", "diffusion", "sift", "codebook", "histograms", "appearance"}
WORDS = {"recipe": "dense", "set": {"size": 80, "words": 24, "sample": 2000, "shard_size": 16}}
STOCK = {"recipe": "fast", "set": {"size": 96, "shard_size": 16}}


def rerun(photos, out, **config):
    """The artifacts that it wrote."""
    before = artifacts(out / "artifacts")
    train(photos, out, **config)
    return artifacts(out / "artifacts") - before


def encoded(written):
    digests = set()
    for path in (path for path, _ in written if path.parts[-3] == "histograms"):
        with h5py.File(path) as file:
            digests |= set(file["digests"][()])
    return len(digests)


def add_picture(folder):
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (90, 90, 3), np.uint8)).save(folder / "new.png")


def test_with_stock_words_a_picture_is_encoded_once_and_history_leaves_no_trace(make_photos, tmp_path):
    photos, out = make_photos(tmp_path / "photos", split=False), tmp_path / "run"
    first = rerun(photos, out, **STOCK)
    assert encoded(first) == 48 and not stages(first).keys() & {"sift", "codebook"}
    assert len(rows(out / "predictions.csv")) == 48

    (photos / "cat/00.png").rename(photos / "cup/moved.png")
    assert stages(rerun(photos, out, **STOCK)) == {"svm": 6, "model": 1, "report": 1}
    (photos / "cup/01.png").unlink()
    assert not stages(rerun(photos, out, **STOCK)).keys() & ENCODING
    add_picture(photos / "rocket")
    assert encoded(rerun(photos, out, **STOCK)) == 1

    train(photos, tmp_path / "fresh", recipe="fast", set=STOCK["set"] | {"shard_size": 9})
    for name in ("predictions.csv", "split.csv", "metrics.json"):
        assert (out / name).read_bytes() == (tmp_path / "fresh" / name).read_bytes()


def test_learned_words_outlast_edits_that_leave_the_training_pictures(make_photos, tmp_path):
    photos, out = make_photos(tmp_path / "photos"), tmp_path / "run"
    train(photos, out, **WORDS)
    (photos / "train/cat/00.png").rename(photos / "train/cup/moved.png")
    (photos / "test/cat/12.png").unlink()
    assert not stages(rerun(photos, out, **WORDS)).keys() & ENCODING
    add_picture(photos / "test/cup")
    written = rerun(photos, out, **WORDS)
    assert encoded(written) == 1 and not stages(written).keys() & {"sift", "codebook"}

    (photos / "train/cat/01.png").unlink()
    written = stages(rerun(photos, out, **WORDS))
    assert written["codebook"] == 1 and not written.keys() & {"pictures", "sift"}
    train(photos, tmp_path / "fresh", recipe="dense", set=WORDS["set"] | {"shard_size": 500})
    assert rows(out / "predictions.csv") == rows(tmp_path / "fresh/predictions.csv")


def test_test_pictures_change_nothing_that_is_fitted(trained, tmp_path):
    """In a fresh folder, so that nothing is merely found again."""
    photos = shutil.copytree(trained / "photos", tmp_path / "photos")
    for path in sorted(photos.glob("test/*/*")):
        Image.open(path).rotate(40).save(photos / "test/cup" / f"{path.parent.name}-{path.name}")
        path.unlink()
    train(photos, tmp_path / "run", recipe="combined", set=SMALL)
    assert (tmp_path / "run/model.h5").read_bytes() == (trained / "run/model.h5").read_bytes()


def test_renaming_and_touching_repeat_no_work(trained, tmp_path):
    shutil.copytree(trained, tmp_path, dirs_exist_ok=True)
    given = tmp_path / "photos", tmp_path / "run"
    assert stages(rerun(*given, recipe="combined", set=SMALL)) == {"report": 1}
    for path in tmp_path.rglob("*"):
        os.utime(path)
    assert not rerun(*given, recipe="combined", set=SMALL)


@pytest.mark.parametrize("config", [STOCK, WORDS, WORDS | {"folds": 3}], ids=["five folds", "one fold", "three folds"])
def test_split_csv_repeats_the_run_from_any_folder(make_photos, tmp_path, config):
    photos, out = make_photos(tmp_path / "photos", labels=("NA", "=1+1", "a;b"), split=False), tmp_path / "run"
    shutil.copy(photos / "NA/00.png", photos / "NA/copy.png")
    train(photos, out, **config)
    (tmp_path / "elsewhere").mkdir()
    table = shutil.copy(out / "split.csv", tmp_path / "elsewhere")
    train(table, tmp_path / "again", recipe=config["recipe"], set=config["set"])
    for name in ("predictions.csv", "split.csv", "model.h5"):
        assert (out / name).read_bytes() == (tmp_path / "again" / name).read_bytes()
    assert stages(rerun(out / "split.csv", out, recipe=config["recipe"], set=config["set"])).keys() <= {"report"}


def test_removing_the_picture_that_a_job_fails_on_mends_the_run(make_photos, tmp_path):
    photos, out = make_photos(tmp_path / "photos", split=False, count=4), tmp_path / "run"
    Image.new("RGB", (64, 64)).save(photos / "cat/black.png")
    (tmp_path / "fussy.py").write_text(
        "import salbow\nFUSSY = salbow.Descriptor(3, lambda p: p[::8, ::8] * (1 / int(p.max())), grid=True)"
    )
    options = ["--recipe", "dense", "--set=descriptors=fussy:FUSSY", "--set=encoding=mean", "--set=pooling=sum"]
    there = {"env": os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}}
    assert "black.png" in salbow("train", photos, "--out", out, *options, fails=True, **there).stderr
    (photos / "cat/black.png").unlink()
    (photos / "cat/00.png").rename(photos / "cup/moved.png")
    salbow("train", photos, "--out", out, *options, **there)
    assert len(rows(out / "predictions.csv")) == 12


def test_folds_past_the_kernels_limit_are_streamed_to_the_same_answers(make_photos, tmp_path, monkeypatch):
    photos, given = make_photos(tmp_path / "photos", split=False), {"weights": "given", "c": 10, "words": 2, "size": 64}
    train(photos, tmp_path / "run", recipe="fast", set=given, folds=2)
    plain = rows(tmp_path / "run/predictions.csv")
    for limit in ("KERNEL_LIMIT", "TUNING_LIMIT"):
        monkeypatch.setattr(f"salbow.pipeline.training.{limit}", 20)
    assert stages(rerun(photos, tmp_path / "run", recipe="fast", set=given, folds=2))["svm"] == 3
    assert [row["predicted"] for row in rows(tmp_path / "run/predictions.csv")] == [row["predicted"] for row in plain]


def test_an_owners_split_outranks_their_folds(make_photos, tmp_path):
    paths = sorted(make_photos(tmp_path / "photos", split=False, count=4).glob("*/*"))
    lines = [f"{p},{p.parent.name},{'test,-1' if n % 4 == 0 else f'train,{n % 2}'}" for n, p in enumerate(paths)]
    (tmp_path / "t.csv").write_text("\n".join(["path,label,split,fold", *lines]))
    train(tmp_path / "t.csv", tmp_path / "run", **STOCK)
    assert len(Model.load(tmp_path / "run/model.h5").learned.digests) == 9
