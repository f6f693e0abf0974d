import shutil
from collections import Counter

import pytest

from layouts import make_layout
from salbow.datasets.benchmarks import BENCHMARKS, present, read_benchmark
from salbow.errors import SalbowError


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for name in BENCHMARKS:
        make_layout(name, folder)
    return folder


def roles(dataset, split=0):
    return [picture.roles[split] for picture in dataset.pictures]


@pytest.mark.parametrize(
    ("name", "classes", "splits", "counts"),
    [
        ("voc2005", 4, 1, {"train": 32, "test": 20}),
        ("flowers102", 3, 1, {"train": 18, "val": 12, "test": 18}),
        ("flowers17", 2, 3, {"train": 80, "val": 40, "test": 40}),
        ("people", 2, 3, {"train": 16, "test": 16}),
        ("scene15", 2, 3, {"train": 200, "test": 12}),
        ("indoor67", 3, 1, {"train": 30, "test": 12}),
        ("msrcv2", 3, 3, {"train": 45, "test": 15}),
        ("caltech101", 3, 3, {"train": 90, "test": 15}),
    ],
)
def test_protocols(made, name, classes, splits, counts):
    dataset = read_benchmark(name, made)
    assert (len(dataset.classes), dataset.n_splits) == (classes, splits)
    assert [Counter(roles(dataset, split)) for split in range(splits)] == [counts] * splits
    assert len({tuple(roles(dataset, split)) for split in range(splits)}) == splits
    assert roles(read_benchmark(name, made, splits=1)) == roles(dataset)


def test_voc_labels_come_from_annotations(made):
    dataset = read_benchmark("voc2005", made)
    labels = {picture.name: picture.labels for picture in dataset.pictures}
    assert dataset.multilabel
    assert labels["VOC2005_2/PNGImages/cars/test2_0.png"] == ("cars", "motorbikes")
    assert labels["VOC2005_1/PNGImages/people/val_0.png"] == ("people",)


def test_limits(made):
    for name, unused in [("caltech101", 84), ("indoor67", 21)]:
        dataset = read_benchmark(name, made, train_per_class=5, max_test_per_class=2)
        assert Counter(roles(dataset)) == {"train": 15, "test": 6, "unused": unused}
    with pytest.raises(SalbowError, match="none to test on"):
        read_benchmark("msrcv2", made, train_per_class=20)


def test_absent_partial_and_damaged(tmp_path):
    assert not present("flowers102", tmp_path)
    with pytest.raises(SalbowError, match="snakemake download"):
        read_benchmark("flowers102", tmp_path)
    folder = make_layout("flowers102", tmp_path)
    assert read_benchmark("flowers102", tmp_path).notes == []
    (folder / "jpg/image_00001.jpg").unlink()
    assert "47 of the 48 pictures" in read_benchmark("flowers102", tmp_path).notes[0]
    (folder / "setid.mat").write_text("")
    with pytest.raises(SalbowError, match="official layout"):
        read_benchmark("flowers102", tmp_path)


def test_real_flowers17(data):
    dataset = read_benchmark("flowers17", data)
    table = (data / "flowers17/labels.csv").read_text().splitlines()[1:]
    assert [f"{p.name},{p.labels[0]},{p.roles[0]}" for p in dataset.pictures] == table
    assert "overlap" in dataset.notes[0]


def test_real_scene15(data):
    dataset = read_benchmark("scene15", data)
    assert Counter(roles(dataset)) == {"train": 1500, "test": 2985} and not dataset.notes


def test_official_indoor67_lists(data, tmp_path):
    folder = shutil.copytree(data / "formats/indoor67", tmp_path / "indoor67")
    folder.chmod(0o755)
    for name in [name for file in folder.glob("*.txt") for name in file.read_text().splitlines()]:
        (folder / "Images" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "Images" / name).touch()
    dataset = read_benchmark("indoor67", tmp_path)
    assert Counter(roles(dataset)) == {"train": 5360, "test": 1340}
    assert len(dataset.classes) == 67 and not dataset.notes
