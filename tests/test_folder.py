import pytest

from salbow.datasets.folder import list_pictures
from salbow.datasets.own import read_dataset
from salbow.errors import SalbowError


def touch(folder, names):
    for name in names.split():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def summary(dataset):
    return " ".join(":".join(picture.labels + picture.roles) for picture in dataset.pictures)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("01/a.JPG 1/a.Png NA/a.tif", "01 1 NA"),
        ("x/y/cat/a.jpg x/y/dog/a.jpg", "cat dog"),
        ("cat/may/1/a.jpg cat/b.jpg dog/june/a.jpg", "cat cat dog"),
        (
            "x/cat/a.jpg x/dog/a.jpg __MACOSX/x/cat/a.jpg x/cat/._a.jpg x/.git/a.jpg x/cat/Thumbs.db",
            "cat dog",
        ),
        (
            "Test/cat/a.jpg train/cat/a.jpg train/dog/a.jpg valid/dog/a.jpg",
            "cat:test cat:train dog:train dog:val",
        ),
        ("x/train/cat/a.jpg x/train/dog/a.jpg x/val/cat/may/a.jpg", "cat:train dog:train cat:test"),
        ("seg_test/x/cat/a.jpg seg_train/y/cat/a.jpg seg_train/y/dog/a.jpg", "cat:test cat:train dog:train"),
        ("cat/test/a.jpg cat/train/a.jpg dog/train/a.jpg", "cat:test cat:train dog:train"),
        ("test/a.jpg train/cat/a.jpg train/dog/a.jpg", "cat dog"),
        ("bus/a.jpg test_tube/a.jpg train/a.jpg", "bus test_tube train"),
        ("bus/red/a.jpg train/red/a.jpg", "bus train"),
        ("x/cat/a.jpg x/cat/b.jpg", "cat cat"),
    ],
)
def test_layouts(tmp_path, names, expected):
    assert summary(read_dataset(touch(tmp_path, names))) == expected


def test_strays_are_named(tmp_path):
    dataset = read_dataset(touch(tmp_path, "cover.png x/cat/a.jpg x/dog/a.jpg x/dog/b.HEIC"))
    assert [picture.path for picture in dataset.pictures] == [f"{tmp_path}/x/{c}/a.jpg" for c in ("cat", "dog")]
    assert dataset.skipped == [("cover.png", "not in a class folder")]
    assert ".heic (1)" in dataset.notes[0]


def test_exclude_and_ignore(tmp_path):
    touch(tmp_path, "cat/a.jpg cat/a_mask.png dog/a.jpg dog/masks/a.png run/strip.png")
    assert "--exclude" in read_dataset(tmp_path).notes[0]
    for globs in (["*_mask.png", "masks"], ["*mask*"], ["cat/*.png", "**/masks/**"]):
        assert summary(read_dataset(tmp_path, exclude=globs, ignore=tmp_path / "run")) == "cat dog"


def test_links_are_followed_without_looping(tmp_path):
    touch(tmp_path, "photos/cat/a.jpg elsewhere/a.jpg")
    (tmp_path / "photos/dog").symlink_to(tmp_path / "elsewhere")
    for name, target in [("photos/cat/up", "photos"), ("elsewhere/self", "elsewhere"), ("photos/top", "")]:
        (tmp_path / name).symlink_to(tmp_path / target)
    assert summary(read_dataset(tmp_path / "photos")) == "cat dog"


@pytest.mark.parametrize(
    ("pattern", "groups"),
    [(r"^(p\d)_", ["p1", "p1", ""]), (r"p\d", ["p1", "p1", ""]), (r"/(\w+)/", ["may", "", "may"])],
)
def test_group_pattern(tmp_path, pattern, groups):
    dataset = read_dataset(touch(tmp_path, "cat/may/p1_a.jpg cat/p1_b.jpg dog/may/c.jpg"), group_pattern=pattern)
    assert [picture.group for picture in dataset.pictures] == groups


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        ("", {}, "No pictures"),
        ("a.jpg b.jpg", {}, "not in class folders"),
        ("train/a.jpg test/b.jpg", {}, "not in class folders"),
        ("cat/a.jpg", {"label_column": "x"}, "for tables"),
        ("cat/a.jpg", {"group_pattern": "("}, "--group-pattern is not"),
        ("cat/a.jpg", {"group_pattern": "z"}, "matches none"),
    ],
)
def test_refusals(tmp_path, names, options, message):
    with pytest.raises(SalbowError, match=message):
        read_dataset(touch(tmp_path, names), **options)


def test_list_pictures(tmp_path):
    touch(tmp_path, "x/b.jpg x/a/c.PNG x/.d.jpg x/notes.txt")
    found = list_pictures([tmp_path / "x", tmp_path / "absent.txt"])
    assert list(found) == [tmp_path / name for name in ("x/a/c.PNG", "x/b.jpg", "absent.txt")]
