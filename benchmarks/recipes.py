"""The recipes' accuracy against their time, on the papers' sets: python -m benchmarks.recipes RESULTS

It reads the experiments <set>-recipes and <set>-pretrained, and <set>-baseline.json from baseline.py.
"""

import csv
import json
import statistics
import sys
from pathlib import Path

from benchmarks.measure import header, row

RESULTS, SETS = Path(sys.argv[1]), ("Flowers17", "Scene15", "Caltech101")


def measured(name):
    """By recipe: percent, its deviation, and milliseconds for one picture."""
    found = {}
    for experiment in ("recipes", "pretrained"):
        for line in csv.DictReader((RESULTS / f"{name}-{experiment}/tables/scores.csv").read_text().splitlines()):
            if line["ours, %"]:
                found[line["recipe or work"]] = [float(line[c]) for c in ("ours, %", "deviation", "test picture, ms")]
    baseline = json.loads((RESULTS / f"{name}-baseline.json").read_text())
    scores = [100 * score for score in baseline["mean_class_accuracy"].values()]
    return found | {"baseline": [statistics.mean(scores), statistics.stdev(scores), baseline["cpu_ms_per_picture"]]}


figures = {name: measured(name.lower()) for name in SETS}
header("", *SETS, "CPU ms a picture")
for recipe in ("default", "pretrained", "fast", "classic", "baseline"):
    scores, deviations, times = zip(*(figures[name][recipe] for name in SETS), strict=True)
    cells = (f"{score:.1f} ± {deviation:.1f}" for score, deviation in zip(scores, deviations, strict=True))
    row(recipe, *cells, f"{min(times):.0f} to {max(times):.0f}")
