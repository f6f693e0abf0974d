"""What a second run costs, on 2,000 of Scene15's pictures: python -m benchmarks.reruns DATA [RECIPE]"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measure import best_blas_kernel, command, header, row

SALBOW = Path(sys.executable).with_name("salbow")


def main(data, recipe, folder):
    files = sorted(data.glob("scene15/*/*.jpg"))
    files, photos = [files[n] for n in np.random.default_rng(0).permutation(len(files))], folder / "photos"

    def add(some, to=photos):
        for file in some:
            (to / file.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, to / file.parent.name)

    def relabel():
        moved = photos / files[0].parent.name / files[0].name
        moved.rename(next(other for other in sorted(photos.iterdir()) if other != moved.parent) / "moved.jpg")

    def train(source, out):
        return command([SALBOW, "train", source, "--out", folder / out, "--recipe", recipe])[0]

    add(files[-100:], folder / "few")
    train(folder / "few", "warm")  # which compiles the kernels and fetches the weights, as a first run does once
    add(files[:2000])
    header(f"`{recipe}`, 2 cores", "s", "share of the first run")
    row("the first run", f"{(first := train(photos, 'run')):.1f}", "")
    for name, edit in (
        ("unchanged", list),
        ("one label changed", relabel),
        ("20 more pictures", lambda: add(files[2000:2020])),
    ):
        edit()
        row(name, f"{(seconds := train(photos, 'run')):.1f}", f"{seconds / first:.1%}")
    train(photos, "fresh")
    if any(
        (folder / "run" / n).read_bytes() != (folder / "fresh" / n).read_bytes()
        for n in ("predictions.csv", "model.h5")
    ):
        sys.exit("A fresh folder gives another result.")


if __name__ == "__main__":
    best_blas_kernel()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else "pretrained", Path(scratch))
