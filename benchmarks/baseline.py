"""The plain baseline: DINOv2-small's class token (224 px, float32) and class-balanced logistic regression, one thread.

    pip install torch transformers pillow scikit-learn
    python benchmarks/baseline.py results/scene15-recipes/split.csv data/scene15 > results/scene15-baseline.json

The table is a run's split.csv, and its paths start from the folder. Validation pictures choose C; where there are
none, three grouped folds of the training pictures do. The time is that of decoding, preparing and embedding a picture.
"""

import argparse
import csv
import json
import time
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedGroupKFold
from threadpoolctl import threadpool_limits

BATCH = 4
MEAN, DEVIATION = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])


def prepare(path: Path, crop: bool) -> np.ndarray:
    """The whole picture. With `crop`, the model's published preparation: shorter side to 256 px, then the middle."""
    with Image.open(path) as picture:
        width, height = (int(256 * n / min(picture.size)) if crop else 224 for n in picture.size)
        pixels = np.asarray(picture.convert("RGB").resize((width, height), Image.Resampling.BICUBIC))
    middle = pixels[(height - 224) // 2 :, (width - 224) // 2 :][:224, :224]
    return ((middle / np.float32(255) - MEAN) / DEVIATION).transpose(2, 0, 1)


def embed(paths: list[Path], crop: bool = False) -> dict[str, np.ndarray]:
    import torch
    from transformers import AutoModel

    torch.set_num_threads(1)
    model = AutoModel.from_pretrained("facebook/dinov2-small", dtype=torch.float32).eval()
    start = time.process_time()
    batches = (np.stack([prepare(p, crop) for p in paths[i : i + BATCH]]) for i in range(0, len(paths), BATCH))
    with torch.inference_mode():
        features = np.vstack([model(torch.from_numpy(batch)).pooler_output.numpy().copy() for batch in batches])
    milliseconds = np.array(1000 * (time.process_time() - start) / len(paths))
    return {"paths": np.array(list(map(str, paths))), "features": features, "milliseconds": milliseconds}


def predict(x: np.ndarray, labels: np.ndarray, groups: np.ndarray, roles: np.ndarray, cs: list[float]) -> np.ndarray:
    """The labels of the test pictures."""
    train, val, test = (np.flatnonzero(roles == role) for role in ("train", "val", "test"))

    def answers(c: float, fitted: np.ndarray, held: np.ndarray) -> np.ndarray:
        model = LogisticRegression(C=c, class_weight="balanced", max_iter=1000)
        return model.fit(x[fitted], labels[fitted]).predict(x[held])

    def score(c: float) -> float:
        folds = StratifiedGroupKFold(3, shuffle=True, random_state=0).split(train, labels[train], groups[train])
        pairs = [(train, val)] if len(val) else [(train[fitted], train[held]) for fitted, held in folds]
        truth = np.concatenate([labels[held] for _, held in pairs])
        return balanced_accuracy_score(truth, np.concatenate([answers(c, *pair) for pair in pairs]))

    return answers(max(cs, key=score) if len(cs) > 1 else cs[0], train, test)


def scores(x: np.ndarray, columns: dict[str, np.ndarray], cs: list[float]) -> dict[str, float]:
    """Mean class accuracy: of each split, or of the folds together."""
    labels = columns["label"]
    groups = np.where(given := columns.get("group", ""), given, columns["path"])
    if "fold" in columns:
        answers = labels.copy()
        for fold in np.unique(columns["fold"]):
            held = columns["fold"] == fold
            answers[held] = predict(x, labels, groups, np.where(held, "test", "train"), cs)
        return {"folds": balanced_accuracy_score(labels, answers)}
    return {
        name: balanced_accuracy_score(labels[roles == "test"], predict(x, labels, groups, roles, cs))
        for name, roles in columns.items()
        if name.startswith("split")
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--crop", action="store_true", help="cut out the middle, as the model's authors do")
    parser.add_argument("--c", type=float, nargs="+", default=[1, 0.1, 0.01, 0.001], help="the candidates for C")
    parser.add_argument("--cache", type=Path, help="an .npz file that keeps the features and their time")
    arguments = parser.parse_args()
    with arguments.table.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    rows = [row for row in rows if {role for name, role in row.items() if name.startswith("split")} != {"unused"}]
    paths, cache = [(arguments.folder / row["path"]).resolve() for row in rows], arguments.cache
    threadpool_limits(1)
    found = dict(np.load(cache)) if cache and cache.exists() else embed(paths, arguments.crop)
    if cache:
        np.savez(cache, **found)

    features = dict(zip(found["paths"], found["features"], strict=True))
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    result = {
        "mean_class_accuracy": scores(np.array([features[str(path)] for path in paths]), columns, arguments.c),
        "cpu_ms_per_picture": float(found["milliseconds"]),
        "pictures": len(rows),
    }
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
