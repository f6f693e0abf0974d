import os
import re
import shlex
import unicodedata

import pytest

from salbow.datasets.folder import list_pictures
from salbow.datasets.own import read_dataset
from salbow.errors import SalbowError


def touch(folder, names):
    """Names as a shell takes them: `{cat,dog}/a.jpg` is two files."""
    for name in shlex.split(names):
        if choice := re.search(r"\{(.*?)\}", name):
            touch(folder, shlex.join(name.replace(choice[0], part, 1) for part in choice[1].split(",")))
        else:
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
        ("{cat,dog}/{may,june}/a.jpg", "cat cat dog dog"),
        ("{cat,dog}/{plot1,plot2}/a.jpg", "cat cat dog dog"),
        ("{cat,dog}/{1,2}/a.jpg", "cat cat dog dog"),
        ("x/{cat,dog}/a.jpg __MACOSX/x/cat/a.jpg x/cat/._a.jpg x/.git/a.jpg x/cat/Thumbs.db", "cat dog"),
        ("'.22 calibre/a.jpg' 9mm/.5.jpg .thumbnails/a.png 9mm/.ipynb_checkpoints/a.png", ".22 calibre 9mm"),
        ("Test/cat/a.jpg train/{cat,dog}/a.jpg valid/dog/a.jpg", "cat:test cat:train dog:train dog:val"),
        ("x/train/{cat,dog}/a.jpg x/val/cat/may/a.jpg", "cat:train dog:train cat:test"),
        ("seg_test/x/cat/a.jpg seg_train/y/{cat,dog}/a.jpg", "cat:test cat:train dog:train"),
        ("HeldOutData/cat/a.jpg trainingImages/{cat,dog}/a.jpg", "cat:test cat:train dog:train"),
        ("'exam test/cat/a.jpg' 'pets train/{cat,dog}/a.jpg'", "cat:test cat:train dog:train"),
        ("{test,train}/{0,1}/a.jpg", "0:test 1:test 0:train 1:train"),
        ("{test,valid}/{cat,dog}/a.jpg", "cat:test dog:test cat:val dog:val"),
        ("{cat,dog}/a.jpg test/{cat,dog}/a.jpg", "cat:train dog:train cat:test dog:test"),
        ("cat/{test,train}/a.jpg dog/train/a.jpg", "cat:test cat:train dog:train"),
        ("cat/{cat_test,cat_train}/a.jpg dog/{dog_test,dog_train}/a.jpg", "cat:test cat:train dog:test dog:train"),
        ("test/a.jpg train/{cat,dog}/a.jpg", "cat dog"),
        ("{bus,test_tube,train}/a.jpg", "bus test_tube train"),
        ("'{test tube,train station}/a.jpg'", "test tube train station"),
        ("'{test tube,train station}/{day1,day2}/a.jpg'", "test tube test tube train station train station"),
        ("{bus,train}/red/a.jpg", "bus train"),
        ("bus/{city,school}/a.jpg car/{van,taxi}/a.jpg train/{steam,tram}/a.jpg", "bus bus car car train train"),
        ("{cat,dog}/a.jpg test/cat/a.jpg", "cat:train dog:train cat:test"),
        ("bad/{dent,scratch}/a.jpg good/a.jpg", "bad bad good"),
        ("{control,test}/a.jpg", "control test"),
        ("{no_label,torn_label,unknown}/a.jpg", "no_label torn_label unknown"),
        ("x/cat/{a,b}.jpg", "cat cat"),
    ],
)
def test_layouts(tmp_path, names, expected):
    assert summary(read_dataset(touch(tmp_path, names))) == expected


@pytest.mark.parametrize(
    ("labelled", "waiting"),
    [
        ("{cat,dog}/a.jpg", "Unlabeled images/b.jpg"),
        ("{cat,dog}/a.jpg", "to_sort/may/b.jpg"),
        ("labelled/{cat,dog}/a.jpg", "unlabelled/b.jpg"),
        ("train/{cat,dog}/a.jpg", "predict/x/b.jpg"),
        ("{train,val}/{cat,dog}/a.jpg", "test/unknown/b.jpg"),
        ("{train,test}/{cat,dog}/a.jpg", "test/Unknown/b.jpg"),
        ("{train,test}/{cat,dog}/a.jpg", "train/unsorted/b.jpg"),
        ("train/{cat,dog}/a.jpg", "test/test1/b.jpg"),
        ("train/{cat,dog}/a.jpg", "test/b.jpg"),
        ("{cat,dog}/a.jpg", "test/unknown/b.jpg"),
    ],
)
def test_pictures_with_no_label(tmp_path, labelled, waiting):
    dataset = read_dataset(touch(tmp_path, f"{labelled} '{waiting}'"))
    assert dataset.classes == ["cat", "dog"] and not dataset.skipped
    assert [(picture.name, picture.labels) for picture in dataset.unlabelled] == [(waiting, ())]
    assert f"no label: 1, such as {waiting}" in dataset.notes[-1]


@pytest.mark.parametrize(
    ("names", "outer", "inner"),
    [
        ("{north,south}/{cat,dog}/a.jpg", "north south", "cat dog"),
        ("x/{site1,site2}/{0,1}/a.jpg", "site1 site2", "0 1"),
        ("images/{cat,dog}/a.jpg docs/a.png", "docs images", "cat dog"),
        ("pets/{cat,dog}/{a,b,c,d,e}.jpg docs/a.png", "docs pets", "cat dog"),
        ("{101,102}/{0,1}/a.jpg", "101 102", "0 1"),
        ("{train,test}/{colour,grey}/{cat,dog}/a.jpg", "colour grey", "cat dog"),
        ("{north,south}/{train,test}/{cat,dog}/a.jpg", "north south", "cat dog"),
        ("train/{steam,tram}/a.jpg bus/{city,school}/a.jpg", "bus train", "city school steam tram"),
    ],
)
def test_a_doubtful_level_stops_with_advice_that_works(tmp_path, names, outer, inner):
    with pytest.raises(SalbowError, match="Cannot tell whether") as refusal:
        read_dataset(touch(tmp_path, names))
    for pattern, classes in zip(re.findall("'(.*?)'", str(refusal.value)), (outer, inner), strict=True):
        dataset = read_dataset(tmp_path, label_pattern=pattern)
        assert dataset.classes == classes.split()
        assert {picture.roles for picture in dataset.pictures} == ({("train",), ("test",)} if "test" in names else {()})


@pytest.mark.parametrize(
    "names",
    [
        "{big_cat,dog}_{1,22}.jpg",
        "photos/{big_cat,dog}.{1,22}.jpg",
        "survey/{1,22}-{big_cat,dog}.jpg",
        "{train,test}/{big_cat,dog}{1,22}.jpg",
    ],
)
def test_labels_in_names(tmp_path, names):
    with pytest.raises(SalbowError, match="not in class folders") as refusal:
        read_dataset(touch(tmp_path, names))
    dataset = read_dataset(touch(tmp_path, "x.jpg"), label_pattern=re.search("'(.*)'", str(refusal.value))[1])
    assert dataset.classes == ["big_cat", "dog"] and [picture.name for picture in dataset.unlabelled] == ["x.jpg"]
    assert any(picture.roles for picture in dataset.pictures) == ("train" in names)


def test_labels_that_look_alike_are_one(tmp_path):
    touch(tmp_path, f"'train/{{{unicodedata.normalize('NFD', 'érable')},red\u00a0oak}}/a.jpg'")
    assert read_dataset(touch(tmp_path, "'test/{érable,red oak}/a.jpg'")).classes == ["red oak", "érable"]


def test_whatever_is_left_out_is_named(tmp_path):
    touch(tmp_path, "cover.png x/{cat,dog,.com,x/cat,x/dog}/a.jpg x/dog/{b.NEF,c.txt} x/eel/a.txt x/.git/HEAD")
    dataset = read_dataset(tmp_path)
    assert [picture.path for picture in dataset.pictures] == [f"{tmp_path}/x/{c}/a.jpg" for c in ("cat", "dog")]
    reasons = dict(dataset.skipped)
    assert reasons.keys() == {"cover.png", "x/dog/b.NEF", "x/x/cat/a.jpg", "x/x/dog/a.jpg"}
    assert ".nef files" in reasons["x/dog/b.NEF"] and "repeats" in reasons["x/x/cat/a.jpg"]
    assert ".txt (2)" in dataset.notes[0] and dataset.notes[1].endswith(": x/.com, x/eel.")


def test_exclude(tmp_path):
    touch(tmp_path, "cat/a.jpg cat/a_mask.png dog/a.jpg dog/masks/a.png")
    assert "--exclude" in read_dataset(tmp_path).notes[0]
    for globs in (["*_mask.png", "masks"], ["*mask*"], ["cat/*.png", "**/masks/**"]):
        assert summary(read_dataset(tmp_path, exclude=globs)) == "cat dog"


@pytest.mark.parametrize("out", ["run", "cat/run", "."])
def test_a_run_among_the_pictures_changes_nothing(tmp_path, out):
    before = read_dataset(touch(tmp_path, "{cat,dog}/a.jpg"), ignore=tmp_path / out)
    touch(tmp_path / out, "artifacts/codes/1.h5 .snakemake/log tables/times.csv report.html model.h5")
    assert read_dataset(tmp_path, ignore=tmp_path / out) == before


@pytest.mark.parametrize("out", ["dog", "dog/may", "link", "."])
def test_a_run_never_hides_pictures(tmp_path, out):
    touch(tmp_path, "cat/a.jpg dog/may/a.jpg tables/a.jpg")
    (tmp_path / "link").symlink_to("dog")
    with pytest.raises(SalbowError, match=r"would hide pictures.*a\.jpg"):
        read_dataset(tmp_path, ignore=tmp_path / out)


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
        ("cat/a.cr2", {}, "cat/a.cr2: .cr2 files cannot be read"),
        ("a.jpg b.jpg", {}, "not in class folders"),
        ("images/{IMG,DSC}_{1,2}.jpg", {}, "not in class folders. Make"),
        ("train/a.jpg test/b.jpg", {}, "not in class folders"),
        ("train/{cat,dog}.{1,2}.jpg test1/{1,2}.jpg", {}, r"labels \(cat, dog\), give --label-pattern"),
        ("unlabelled/a.jpg", {}, "not in class folders"),
        ("cat/a.jpg", {"label_column": "x"}, "for tables"),
        ("cat/a.jpg", {"group_pattern": "("}, "--group-pattern is not"),
        ("cat/a.jpg", {"label_pattern": "z"}, "--label-pattern z matches none"),
    ],
)
def test_refusals(tmp_path, names, options, message):
    with pytest.raises(SalbowError, match=message):
        read_dataset(touch(tmp_path, names), **options)


def test_list_pictures(tmp_path):
    touch(tmp_path, "x/{b.jpg,a/c.PNG,.d.jpg,e.psd,notes.txt,README}")
    for name in ("1.2.840.7", "DICOMDIR", "IM01"):
        (tmp_path / "x" / name).write_bytes(bytes(128) + b"DICM")
    os.mkfifo(tmp_path / "x/pipe")
    found = list_pictures([tmp_path / "x", tmp_path / "absent.txt"])
    names = ("x/1.2.840.7", "x/IM01", "x/a/c.PNG", "x/b.jpg", "x/e.psd", "absent.txt")
    assert list(found) == [tmp_path / name for name in names]
