"""Tiny made-up sets in the benchmarks' official layouts: a striped disc, coloured and turned by class."""

import colorsys
import zlib

import numpy as np
from PIL import Image
from scipy.io import savemat

from salbow.datasets.benchmarks import MSRC_ROWS, VOC_OBJECTS
from salbow.datasets.sources import SCENE_CLASSES


def draw(path, kinds, n_kinds, side=64):
    """Save a picture with a disc for each of `kinds`, seeded by its file name."""
    rng = np.random.default_rng(zlib.crc32(f"{path.parent.name}/{path.name}".encode()))
    clutter = Image.fromarray(rng.integers(90, 150, (side // 6, side // 6, 3), np.uint8))
    pixels = np.array(clutter.resize((side, side), Image.Resampling.BICUBIC), float)
    y, x = np.indices((side, side))
    for place, kind in enumerate(kinds, 1):
        down, right = side * np.array([0.5, place / (len(kinds) + 1)]) + rng.uniform(-5, 5, 2)
        angle = np.pi * kind / n_kinds
        stripes = np.sin((x * np.cos(angle) + y * np.sin(angle)) * (0.6, 1.0)[kind % 2] + rng.uniform(0, 7))
        colour = np.array(colorsys.hsv_to_rgb(kind / n_kinds, 0.7, 255))
        disc = np.hypot(y - down, x - right) < side * rng.uniform(0.3, 0.38) / len(kinds) ** 0.7
        pixels[disc] = (0.6 + 0.4 * stripes[disc, None]) * colour
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((pixels + rng.normal(0, 4, pixels.shape)).clip(0, 255).astype(np.uint8)).save(path)


def class_folders(folder, classes, count, suffix="jpg"):
    for kind, name in enumerate(classes):
        for number in range(1, count + 1):
            draw(folder / name / f"image_{number:04}.{suffix}", [kind], len(classes))


def flowers17(folder):
    numbers = np.arange(1, 161).reshape(2, 80)
    for number in numbers.ravel():
        draw(folder / f"jpg/image_{number:04}.jpg", [(number - 1) // 80], 2)
    parts = np.split(np.random.default_rng(2).permuted(numbers, axis=1), [40, 60], axis=1)
    savemat(
        folder / "datasplits.mat",
        {f"{k}2": p.ravel() for k, p in zip(["trn", "val", "tst"], parts, strict=True)},
    )


def flowers102(folder):
    numbers = np.arange(1, 49).reshape(3, 16)
    for number in numbers.ravel():
        draw(folder / f"jpg/image_{number:05}.jpg", [(number - 1) // 16], 3)
    savemat(folder / "imagelabels.mat", {"labels": np.repeat([1, 2, 3], 16)})
    parts = np.split(numbers, [6, 10], axis=1)
    savemat(folder / "setid.mat", {k: p.ravel() for k, p in zip(["trnid", "valid", "tstid"], parts, strict=True)})


def scene15(folder):
    """Two of the classes have pictures, since each needs more than 100."""
    class_folders(folder, SCENE_CLASSES[:2], 106)
    for name in SCENE_CLASSES[2:]:
        (folder / name).mkdir()


def indoor67(folder):
    classes = ["bakery", "kitchen", "pool inside"]
    class_folders(folder / "Images", classes, 15)
    for file, numbers in [("TrainImages.txt", range(1, 11)), ("TestImages.txt", range(11, 15))]:
        (folder / file).write_text("\n".join(f"{c}/image_{n:04}.jpg" for n in numbers for c in classes))


def msrcv2(folder):
    images = folder / "MSRC_ObjCategImageDatabase_v2/Images"
    draw(images / "1_1_s.bmp", [], 1)
    for kind, row in enumerate(list(MSRC_ROWS)[:3]):
        for number in range(1, 21):
            draw(images / f"{row}_{number}_s.bmp", [kind], 3)


def caltech101(folder):
    class_folders(folder / "101_ObjectCategories", ["BACKGROUND_Google", "accordion", "yin_yang"], 35)
    (folder / "101_ObjectCategories/BACKGROUND_Google/tmp").write_text("not a picture")


def people(folder):
    class_folders(folder, ["no_bike_no_person", "persons"], 16, "bmp")


def voc2005(folder):
    """The first test picture of each class also shows the next class."""
    objects = [max(names) for names in VOC_OBJECTS.values()]
    (folder / "imgsets").mkdir(parents=True)
    for kind, label in enumerate(VOC_OBJECTS):
        for subset, part, count in [("train", 1, 4), ("val", 1, 4), ("test1", 1, 1), ("test2", 2, 5)]:
            listed = [f"VOC2005_{part}/Annotations/{label}/{subset}_{n}.txt" for n in range(count)]
            (folder / f"imgsets/imgset_VOC{label}_{subset}.txt").write_text("\n".join(listed) + "\n")
            for annotation in listed:
                kinds = [kind, (kind + 1) % 4] if annotation.endswith("test2_0.txt") else [kind]
                image = annotation.replace("Annotations", "PNGImages").replace(".txt", ".png")
                draw(folder / image, kinds, 4)
                shown = " ".join(f'"{objects[k]}"' for k in kinds)
                (folder / annotation).parent.mkdir(parents=True, exist_ok=True)
                (folder / annotation).write_text(
                    f'Image filename : "{image}"\nObjects with ground truth : {len(kinds)} {{ {shown} }}\n'
                )


def make_layout(name, data):
    """Write the set `name` under `data`, and return its folder."""
    makers = [voc2005, flowers102, flowers17, people, scene15, indoor67, msrcv2, caltech101]
    {maker.__name__: maker for maker in makers}[name](data / name)
    return data / name
