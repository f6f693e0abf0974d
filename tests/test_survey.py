import hashlib
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from skimage import data as photos

from salbow.datasets import survey as module
from salbow.datasets.own import read_dataset


@pytest.fixture
def folder(tmp_path):
    for name in ("a", "b"):
        (tmp_path / "pics" / name).mkdir(parents=True)
    Image.fromarray(photos.camera()).save(tmp_path / "pics/a/1.bmp")
    Image.fromarray(photos.camera()[30:, 20:]).resize((200, 200)).save(tmp_path / "pics/a/2.jpg")
    Image.fromarray(photos.grass()).save(tmp_path / "pics/b/3.bmp")
    shutil.copy(tmp_path / "pics/b/3.bmp", tmp_path / "pics/b/4.bmp")
    return tmp_path / "pics"


def look(folder, find_repeats=True):
    return module.survey(read_dataset(folder), folder.parent / "cache", cores=2, find_repeats=find_repeats)


def test_digests_repeats_and_bad_files(folder):
    (folder / "a/0.jpg").write_bytes((folder / "a/2.jpg").read_bytes()[:-900])
    (folder / "a/gone.jpg").symlink_to("nowhere")
    for find_repeats, repeats in [(False, [[2, 3]]), (True, [[0, 1], [2, 3]])] * 2:
        dataset = look(folder, find_repeats)
        assert dataset.repeats == repeats
        assert dataset.skipped == [
            ("a/0.jpg", "truncated or corrupt"),
            ("a/gone.jpg", "the file cannot be opened"),
        ]
    assert dataset.pictures[0].digest == hashlib.sha256((folder / "a/1.bmp").read_bytes()).hexdigest()[:32]


def test_nothing_readable(folder):
    for path in folder.glob("*/*"):
        path.write_bytes(b"")
    assert look(folder).pictures == []


def test_only_new_contents_are_decoded(folder, monkeypatch):
    before, decoded, read = look(folder), [], module.read_image
    monkeypatch.setattr(module, "read_image", lambda path, size: decoded.append(path) or read(path, size))
    (folder / "a/1.bmp").touch()
    assert look(folder) == before and not decoded

    path = folder / "b/4.bmp"
    status = path.stat()
    Image.fromarray(photos.gravel()).save(path)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert path.stat().st_size == status.st_size
    assert look(folder).repeats == [[0, 1]] and decoded == [str(path)]


@pytest.mark.parametrize("keep", [0, 0.5])
def test_damaged_cache_is_rebuilt(folder, keep):
    before = look(folder)
    for path in (folder.parent / "cache").iterdir():
        path.write_bytes(path.read_bytes()[: int(keep * path.stat().st_size)])
    assert look(folder) == before


def test_surveys_at_once_agree(folder):
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(look, [folder] * 2)) == [look(folder)] * 2


def test_warm_survey_imports_little(folder):
    look(folder)
    script = """
import sys
from pathlib import Path
from salbow.datasets import benchmarks, own, splits, survey
survey.survey(own.read_dataset(Path("pics")), Path("cache"), cores=2, find_repeats=True)
print(*{"cv2", "numba", "pandas", "PIL", "scipy", "sklearn"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=folder.parent, text=True) == "\n"
