"""`salbow train` on Scene15 beside the peers' pipeline, and start-up times: python -m benchmarks.end_to_end DATA"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import best_blas_kernel, command, header, row
from salbow.datasets.benchmarks import read_benchmark

SALBOW = Path(sys.executable).with_name("salbow")


def main(data, rounds, folder):
    pictures, table = read_benchmark("scene15", data, splits=1).pictures, folder / "scene15.csv"
    table.write_text("path,label,split\n" + "".join(f"{p.path},{p.labels[0]},{p.roles[0]}\n" for p in pictures))
    few = folder / "few.csv"
    few.write_text("path,label\n" + "".join(f"{p.path},{p.labels[0]}\n" for p in pictures[::100]))
    for recipe in ("dense", "classic"):  # which also compiles the kernels, as a first run does once
        command([SALBOW, "train", few, "--out", folder / recipe, "--recipe", recipe])

    def train(step, cores):
        out = Path(tempfile.mkdtemp(dir=folder))
        options = ["--recipe", "dense", "--set", f"step={step}", "--cores", cores]
        seconds, peak, _ = command([SALBOW, "train", table, "--out", out, *options])
        return seconds, peak, json.loads((out / "metrics.json").read_text())["balanced_accuracy"]

    def peer(step):
        seconds, peak, printed = command([sys.executable, "-m", "benchmarks.peer_pipeline", table, step])
        return seconds, peak, float(printed.split()[-1])

    header("`dense` on Scene15, 2 cores", "speed-up", "s: ours / peers", "MB: ours / peers", "accuracy: ours / peers")
    for step in (4, 2):
        ours, theirs = map(min, zip(*((train(step, 2), peer(step)) for _ in range(rounds)), strict=True))
        pairs = (form.format(a, b) for form, a, b in zip(FORMS, ours, theirs, strict=True))
        row(f"step {step}", f"**{theirs[0] / ours[0]:.1f}x**", *pairs)
        if abs(ours[2] - theirs[2]) > 0.02:
            sys.exit("The accuracies differ by more than 2 points.")
    alone = train(2, 1)[0]
    print(f"\nAt step 2, one core takes {alone:.1f} s: two are {alone / ours[0]:.2f} times as fast.")

    header("command", "s", "yardstick", "s", "ratio")
    for name, arguments, imports in (
        ("--help", ["--help"], "numpy"),
        ("predict, one picture", ["predict", folder / "classic/model.h5", pictures[1].path], "numpy, cv2, numba, h5py"),
    ):
        turns = [
            (command([SALBOW, *arguments]), command([sys.executable, "-c", f"import {imports}"])) for _ in range(7)
        ]
        (ours, *_), (theirs, *_) = map(min, zip(*turns, strict=True))
        row(f"`salbow` {name}", f"{ours:.3f}", f"`import {imports}`", f"{theirs:.3f}", f"{ours / theirs:.2f}")


FORMS = ("{:.1f} / {:.1f}", "{:.0f} / {:.0f}", "{:.1%} / {:.1%}")

if __name__ == "__main__":
    best_blas_kernel()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 2, Path(scratch))
