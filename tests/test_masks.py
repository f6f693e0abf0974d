import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

from salbow.datasets import masks
from salbow.datasets.own import read_dataset

RANDOM = np.random.default_rng(0)


def photo():
    field = gaussian_filter(RANDOM.normal(size=(90, 120, 3)), (2, 2, 0))
    return (128 + 30 * field / field.std()).clip(0, 255).astype(np.uint8)


def regions():
    field = gaussian_filter(RANDOM.normal(size=(90, 120)), 9)
    return np.digitize(field, np.quantile(field, [0.6, 0.75, 0.9])).astype(np.uint8)


def binary():
    return (regions() > 0) * np.uint8(255)


def fill(folder, count=5, **kinds):
    for label in ("ash", "elm"):
        for n in range(count):
            for pattern, draw in kinds.values():
                path = folder / pattern.format(label=label, n=n + 100 * (label == "elm"), word="vwxyz"[n % 5] * 3)
                path.parent.mkdir(parents=True, exist_ok=True)
                Image.fromarray(draw()).save(path)
    return folder


@pytest.mark.parametrize(
    ("picture", "mask", "draw"),
    [
        ("{label}/{n}.jpg", "{label}/{n}.png", binary),
        ("{label}/{n}.png", "{label}/{n}_umriss.png", regions),
        ("{label}/{n}.jpg", "{label}/{n}-b.jpg", binary),
        ("{label}/{n}.jpg", "{label}/m{n}.tif", lambda: regions().astype(np.uint16)),
        ("{label}/scan_{n}.png", "{label}/hand_drawn_{n}.bmp", binary),
        ("{label}/{word}.jpg", "{label}/{word}Area.png", lambda: np.uint8(RANDOM.integers(0, 255, (4, 3)))[regions()]),
        ("{label}/{n}_0.png", "{label}/{n}_1.png", binary),
        ("{label}/{n}.png", "{label}/bw/{n}.png", binary),
        ("{label}/images/{word}.png", "{label}/masks/{word}.png", binary),
        ("images/{label}/{n}.jpg", "masks/{label}/{n}.png", binary),
        ("{label}/{n}.jpg", "GroundTruth/{n}.png", binary),
    ],
)
def test_masks_are_left_out_and_listed(tmp_path, picture, mask, draw):
    dataset = read_dataset(fill(tmp_path, picture=(picture, photo), mask=(mask, draw)))
    assert dataset.classes == ["ash", "elm"] and len(dataset.pictures) == len(dataset.skipped) == 10
    assert (mask.format(label="ash", n=0, word="vvv"), masks.MASK) in dataset.skipped


def sparse():
    """A few specks on black, as under fluorescence."""
    return (gaussian_filter(1.0 * (RANDOM.random((90, 120)) < 0.001), 1.5) * 3000).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (photo, photo),
        (binary, binary),
        (photo, sparse),
        (photo, lambda: photo() * (regions() > 2)[..., None]),
        (photo, lambda: binary()[:, :60]),
    ],
)
def test_other_twins_stay(tmp_path, first, second):
    assert not read_dataset(fill(tmp_path, a=("{label}/{n}.jpg", first), b=("{label}/{n}_b.png", second))).skipped


def test_a_class_of_silhouettes_stays(tmp_path):
    dataset = read_dataset(fill(tmp_path, a=("photo/{n}.png", photo), b=("silhouette/{n}.png", binary)))
    assert len(dataset.pictures) == 20


def test_an_id_that_matches_both_means_the_picture(tmp_path):
    fill(tmp_path, picture=("scans/{n}.png", photo), mask=("drawn/{n}.png", binary))
    (tmp_path / "t.csv").write_text("id,label\n" + "".join(f"{n},ash\n{100 + n},elm\n" for n in range(5)))
    dataset = read_dataset(tmp_path / "t.csv", images=tmp_path)
    assert ["/scans/" in picture.path for picture in dataset.pictures] == [True] * 10
    assert [reason for _, reason in dataset.skipped] == [masks.MASK] * 10


def test_few_files_are_decoded(tmp_path, monkeypatch):
    read, calls = masks.read_image, []
    monkeypatch.setattr(masks, "read_image", lambda *arguments: calls.append(1) or read(*arguments))
    read_dataset(fill(tmp_path, 40, picture=("{label}/leaf_{n}.jpg", photo)))
    assert not calls
    assert len(read_dataset(fill(tmp_path, 40, mask=("{label}/leaf_{n}_x.png", binary))).skipped) == 80
    assert len(calls) <= 12
