import hashlib
import os
import shutil
from pathlib import Path

import h5py
import pytest
from PIL import Image
from skimage import data as photos

from running import artifacts, stages
from salbow.datasets import digests
from salbow.datasets.own import read_dataset
from salbow.errors import SalbowError
from salbow.pipeline.intake import Intake
from salbow.pipeline.plan import Plan
from salbow.pipeline.workers import carry_out
from salbow.recipe import Recipe


@pytest.fixture
def folder(tmp_path):
    for name in ("a", "b"):
        (tmp_path / "pics" / name).mkdir(parents=True)
    Image.fromarray(photos.camera()).save(tmp_path / "pics/a/1.bmp")
    Image.fromarray(photos.camera()[30:, 20:]).resize((200, 200)).save(tmp_path / "pics/a/2.jpg")
    Image.fromarray(photos.grass()).save(tmp_path / "pics/b/3.bmp")
    shutil.copy(tmp_path / "pics/b/3.bmp", tmp_path / "pics/b/4.bmp")
    return tmp_path / "pics"


def look(folder, find_repeats=True, meanwhile=lambda: None):
    intake = Intake(Plan(folder.parent / "artifacts", 2), read_dataset(folder))
    meanwhile()
    return carry_out(
        intake.plan, lambda: intake.survey(Recipe(), (lambda same: same) if find_repeats else None)
    ).dataset


def test_digests_repeats_and_bad_files(folder):
    (folder / "a/0.jpg").write_bytes((folder / "a/2.jpg").read_bytes()[:-900])
    for find_repeats, repeats in [(False, [[2, 3]]), (True, [[0, 1], [2, 3]])] * 2:
        dataset = look(folder, find_repeats)
        assert dataset.repeats == repeats and [name for name, _ in dataset.skipped] == ["a/0.jpg"]
    assert dataset.pictures[0].digest == hashlib.sha256((folder / "a/1.bmp").read_bytes()).hexdigest()[:32]


def test_nothing_readable(folder):
    for path in folder.glob("*/*"):
        path.write_bytes(b"")
    assert look(folder).pictures == []


def test_only_a_changed_file_is_hashed_again_even_if_its_size_and_time_are_put_back(folder, monkeypatch):
    monkeypatch.setattr(digests, "_SETTLED", 0)
    look(folder)
    hashed, real, before = [], digests._hashed, artifacts(folder.parent / "artifacts")
    monkeypatch.setattr(digests, "_hashed", lambda path: hashed.append(path) or real(path))
    status = (path := folder / "b/4.bmp").stat()
    Image.fromarray(photos.gravel()).save(path)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert path.stat().st_size == status.st_size
    assert look(folder).repeats == [[0, 1]] and hashed == [str(path)]
    assert stages(artifacts(folder.parent / "artifacts") - before) == {"pictures": 1, "survey": 1}


def test_a_file_that_changes_after_hashing_is_never_stored(folder):
    def swap():
        (folder / "a/1.bmp").rename(folder / "spare")
        (folder / "b/3.bmp").rename(folder / "a/1.bmp")
        (folder / "spare").rename(folder / "b/3.bmp")

    with pytest.raises(SalbowError, match=r"\.bmp changed while the run was under way"):
        look(folder, meanwhile=swap)
    assert not artifacts(folder.parent / "artifacts")
    assert look(folder).repeats == [[0, 3], [1, 2]]


@pytest.mark.parametrize("keep", [0, 0.5])
def test_damaged_records_are_made_again(folder, keep, monkeypatch):
    monkeypatch.setattr(digests, "_SETTLED", 0)
    before = look(folder)
    for path in (folder.parent / "artifacts").rglob("*.*"):
        os.truncate(path, int(keep * path.stat().st_size))
    assert look(folder) == before


def test_old_shards_are_kept_and_new_pictures_get_their_own(tmp_path):
    def cut(numbers, **options):
        plan = Plan(tmp_path, 1, **options)
        shards = plan.shards({f"{n:032}": str(n) for n in numbers}, 300, 10)
        plan.save()
        for shard in shards:
            Path(shard.pictures).parent.mkdir(parents=True, exist_ok=True)
            h5py.File(shard.pictures, "w").close()
        return {tuple(map(int, shard.digests)) for shard in shards}

    first = cut(range(0, 60, 2))
    assert first == {tuple(range(start, start + 20, 2)) for start in (0, 20, 40)}
    assert cut([*range(4, 60, 2), 5, 25]) == first | {(5, 25)}
    assert cut([0, *range(20, 60, 2)]) - first == {(0,)}
    assert tuple(range(0, 20, 2)) not in cut(range(2, 60, 2), forced=True)
