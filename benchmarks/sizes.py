"""Every interface on few and many, small and large pictures: python -m benchmarks.sizes DATA [wide|scale]

The pictures are seeded crops of Scene15, and the recipe is `fast`. Scores mean nothing, as the crops overlap.
"""

import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

from benchmarks.measure import best_blas_kernel, command, header, row

BIN = Path(sys.executable).parent
FIT = "import pathlib, sys, salbow; X = sorted(pathlib.Path(sys.argv[1]).glob('*/*')); "
FIT += "salbow.ImageClassifier('fast').fit(X, [path.parent.name for path in X])"


def crops(data, folder, count, side):
    random, classes = np.random.default_rng(0), [sorted(c.iterdir()) for c in sorted((data / "scene15").iterdir())]
    for n in range(count):
        source = classes[n % 15][n // 15 % len(classes[n % 15])]
        picture = cv2.imread(str(source))
        y, x = random.integers(0, np.subtract(picture.shape[:2], (80, 120)))
        (place := folder / "photos" / source.parent.name).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(place / f"{n}.jpg"), cv2.resize(picture[y : y + 80, x : x + 120], (side, side * 2 // 3)))
    return folder / "photos"


def train(pictures, out):
    return [BIN / "salbow", "train", pictures, "--out", out, "--recipe", "fast"]


def wide(data, scratch):
    header("wall seconds", "`train`", "`snakemake`", "`fit`", "`predict`", "`evaluate`", "`explain`", "`filter`")
    for count, side in ((60, 32), (60, 6000), (5000, 150)):
        folder = scratch / f"{count}-{side}"
        pictures, model = crops(data, folder, count, side), folder / "run/model.h5"
        config = [f"images={pictures}", "recipe=fast", f"results={folder / 'results'}"]
        commands = (
            train(pictures, folder / "run"),
            [BIN / "snakemake", "--cores", "all", "--config", *config],
            [sys.executable, "-c", FIT, pictures],
            [BIN / "salbow", "predict", model, pictures],
            [BIN / "salbow", "evaluate", model, pictures],
            [BIN / "salbow", "explain", model, next(pictures.glob("*/*")), "--out", folder / "why.png"],
            [BIN / "salbow", "filter", pictures, "--out", folder / "filtered"],
        )
        row(f"{count:,} of {side} x {side * 2 // 3} px", *(f"{command(c)[0]:.1f}" for c in commands))


def scale(data, scratch):
    header("pictures", "wall seconds", "disk, MB", "largest process, MB", "a second run, s")
    for count in (5000, 50_000):
        arguments = train(crops(data, scratch / str(count), count, 150), out := scratch / f"run-{count}")
        seconds, peak, _ = command(arguments)
        disk = sum(path.stat().st_size for path in out.rglob("*")) / 1e6
        row(f"{count:,}", f"{seconds:.0f}", f"{disk:.0f}", f"{peak:.0f}", f"{command(arguments)[0]:.1f}")


if __name__ == "__main__":
    best_blas_kernel()
    with tempfile.TemporaryDirectory() as temporary:
        for name in sys.argv[2:] or ("wide", "scale"):
            {"wide": wide, "scale": scale}[name](Path(sys.argv[1]), Path(temporary))
