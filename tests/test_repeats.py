import json

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw
from skimage import data as photos
from sklearn.datasets import load_digits

import copies
from copies import CHANGES, all_four, exposed, noisy, recompressed, search, shifted, specimens, thumbnails, visited
from salbow.datasets.benchmarks import read_benchmark
from salbow.links import linked
from salbow.pictures import read_image
from salbow.vision import repeats
from salbow.vision.repeats import near_copies


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def originals():
    names = ["astronaut", "camera", "chelsea", "coffee", "coins", "rocket", "gravel", "immunohistochemistry"]
    return [Image.fromarray(read_image(getattr(photos, name)(), 240)) for name in names]


def visits(originals, count, rng, size=0.12, opacity=1):
    """Pieces of the astronaut and the coffee on the gravel."""
    return [visited(originals[6], originals[n % 2 * 3], size, opacity, rng) for n in range(count)]


def test_linked_rows_are_named_by_the_first():
    assert linked(6, np.array([[5, 3], [1, 5], [4, 0], [4, 0]])).tolist() == [0, 1, 2, 1, 0, 1]
    assert linked(2, np.empty((0, 2), int)).tolist() == [0, 1]


@pytest.mark.parametrize("shapes", [[], [(1, 1)], [(1, 1), (1, 900), (900, 2), (400, 400)]])
def test_few_or_odd_pictures(shapes, rng):
    assert search(rng.integers(0, 256, (*shape, 3), np.uint8) for shape in shapes).tolist() == list(range(len(shapes)))


@pytest.mark.parametrize("change", CHANGES)
def test_copies_join_their_originals(originals, change, rng):
    assert search(originals + [change(image, rng) for image in originals]).tolist() == list(range(8)) * 2


@pytest.mark.parametrize("turn", Image.Transpose)
def test_every_orientation_is_found_when_cropped(originals, turn, rng):
    turned = [recompressed(copies.cropped(image.transpose(turn), rng), rng) for image in originals]
    assert search(originals + turned).tolist() == list(range(8)) * 2


def test_most_cropped_copies_of_fine_textures_are_found(rng):
    sheets = [Image.fromarray(read_image(sheet)) for sheet in (photos.grass(), photos.gravel(), photos.brick())]
    pieces = [sheet.crop((x, y, x + 256, y + 256)) for sheet in sheets for x in (0, 256) for y in (0, 256)]
    first = search(pieces + [copies.turned_and_cropped(piece, rng) for piece in pieces])
    assert np.sum(first[12:] == first[:12]) >= 10 and first[:12].tolist() == list(range(12))


def test_a_burst_of_copies_does_not_hide_another(originals, rng):
    assert not search(recompressed(shot, rng) for shot in [originals[0], shifted(originals[0], rng)] * 10).any()


def test_many_augmented_copies_are_not_a_fixed_camera(originals, rng):
    augmented = [exposed(copies.turned_and_cropped(image, rng), rng) for image in originals[:2] * 25]
    assert search(augmented).tolist() == [0, 1] * 25


def test_a_caption_does_not_part_a_copy(originals):
    ImageDraw.Draw(captioned := originals[2].copy()).text((20, 120), "A cat", "yellow", font_size=20)
    assert search([*originals, captioned])[-1] == 2


@pytest.mark.parametrize("make", [copies.leaf, copies.tile, copies.disc, copies.stripes, copies.blank])
def test_look_alikes_stay_apart(make):
    assert search(specimens(make, 60)).tolist() == list(range(60))


def test_copies_are_found_under_strong_stripes(rng):
    cloths = specimens(lambda rng: 128 + 50 * np.sin(np.arange(192) / 3) + 22 * copies.grain(rng, 12), 10)
    assert search(cloths + [recompressed(copies.turned(c, rng), rng) for c in cloths]).tolist() == list(range(10)) * 2


def test_tiny_look_alikes_stay_apart_but_tiny_copies_do_not(originals, rng):
    digits = [Image.fromarray(np.uint8(15 * digit)).convert("RGB") for digit in load_digits().images[:100]]
    assert search(digits).tolist() == list(range(100))
    tiny = [image.resize((32, 32)) for image in originals]
    assert search(tiny + [copies.turned(image, rng) for image in tiny]).tolist() == list(range(8)) * 2


@pytest.mark.parametrize("change", [shifted, copies.turned_and_cropped])
def test_copies_are_found_among_symmetric_look_alikes(change, rng):
    leaves = specimens(copies.leaf, 60)
    first = search(leaves + [change(image, rng) for image in leaves])
    assert np.mean(first[60:] == first[:60]) >= 0.85 and first[:60].tolist() == list(range(60))


@pytest.mark.parametrize(("count", "size", "opacity"), [(8, 0.12, 1), (40, 0.25, 1), (40, 0.06, 1), (40, 0.15, 0.4)])
def test_a_fixed_camera_links_only_the_shots_of_one_object(originals, count, size, opacity, rng):
    shots = visits(originals, count, rng, size, opacity)
    first = search(noisy(image, rng) for image in shots + [exposed(shot, rng) for shot in shots * 2])
    assert first.tolist() == list(range(count)) * 3


def test_faint_objects_on_a_bright_background_stay_apart(originals, rng):
    belt = originals[6].point(lambda level: 215 + level // 7)
    shots = [noisy(visited(belt, originals[2], 0.1, 0.15, rng), rng) for _ in range(20)]
    assert search(shots).tolist() == list(range(20))


def test_objects_that_differ_only_in_colour_stay_apart(originals):
    red = np.asarray(originals[6]) + np.array([45, -23, 0])  # as bright as the gravel
    shots = np.array([originals[6]] * 9)
    for n, shot in enumerate(shots):
        spot = np.s_[20 + 20 * n : 44 + 20 * n, 30:54]
        shot[spot] = red[spot].clip(0, 255)
    assert search(shots).tolist() == list(range(9))


def test_cropped_copies_are_found_on_a_fixed_background(originals, rng):
    shots = [noisy(visited(originals[1], originals[0], 0.12, 1, rng), rng) for _ in range(60)]
    first = search(shots + [copies.turned_and_cropped(image, rng) for image in shots])
    assert np.mean(first[60:] == first[:60]) >= 0.85 and first[:60].tolist() == list(range(60))


def test_empty_frames_do_not_become_one_set(originals, rng):
    first = search(noisy(exposed(image, rng), rng) for image in visits(originals, 30, rng) + [originals[6]] * 50)
    assert first[:30].tolist() == list(range(30)) and np.bincount(first).max() <= 12


def test_remembered_verdicts_save_work_and_change_nothing(originals, rng, monkeypatch):
    shots = originals[:6] + visits(originals, 20, rng) + specimens(copies.leaf, 20)
    stack, names = thumbnails(shots + [all_four(image, rng) for image in shots]), [f"{n:02}" for n in range(92)]
    old, fresh = {"gone 00 0": 1.0}, {}
    near_copies(stack[3:], names[3:], old)
    first = near_copies(stack, names, fresh)
    old = json.loads(json.dumps(old))
    np.testing.assert_array_equal(near_copies(stack, names, old, cores=2), first)
    assert old == fresh and len(set(first)) < 60
    monkeypatch.setattr(repeats, "verdicts", None)
    np.testing.assert_array_equal(near_copies(stack, names, old), first)


def test_real_scenes(data, rng):
    images = [Image.fromarray(read_image(p.path)) for p in read_benchmark("scene15", data).pictures[::9]]
    first = search(images + [all_four(copies.turned(image, rng), rng) for image in images[::5]])
    assert np.mean(first[len(images) :] == first[: len(images) : 5]) >= 0.95
    assert len(set(first[: len(images)])) >= len(images) - 3


def test_one_plain_shape_in_other_places_is_no_copy_but_its_resaved_twin_is():
    rings = [
        cv2.circle(np.full((96, 96, 3), 255, np.uint8), (30 + 4 * n, 40), 20, (0, 0, 0), 4) for n in (0, 1, 2, 3, 3)
    ]
    rings[-1] = cv2.imdecode(cv2.imencode(".jpg", rings[-1])[1], cv2.IMREAD_COLOR)
    assert repeats.near_copies(thumbnails(rings), list("abcde"), {}).tolist() == [0, 1, 2, 3, 3]
