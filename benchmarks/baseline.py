"""The plain baseline: DINOv2-small's class token (224 px, float32) and logistic regression, one thread.

    pip install torch transformers pillow scikit-learn
    python benchmarks/baseline.py results/scene15-recipes/split.csv data/scene15 > results/scene15-baseline.json

The table is an experiment's split.csv, and its paths start from the folder. The classifier learns from
train alone; where there are val pictures, they choose its C. The time is that of
decoding, preparing and embedding a picture.
"""

import argparse
import csv
import json
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from threadpoolctl import threadpool_limits
from transformers import AutoModel

SPLITS = ("split0", "split1", "split2")
BATCH = 4
MEAN, DEVIATION = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])


def prepare(path: Path) -> np.ndarray:
    """The model's published preparation: shorter side to 256 px, bicubic, then the central 224 x 224."""
    with Image.open(path) as picture:
        width, height = (int(256 * n / min(picture.size)) for n in picture.size)
        pixels = np.asarray(picture.convert("RGB").resize((width, height), Image.Resampling.BICUBIC))
    crop = pixels[(height - 224) // 2 :, (width - 224) // 2 :][:224, :224]
    return ((crop / np.float32(255) - MEAN) / DEVIATION).transpose(2, 0, 1)


@torch.inference_mode()
def embed(model: torch.nn.Module, paths: list[Path]) -> np.ndarray:
    batches = (np.stack([prepare(p) for p in paths[i : i + BATCH]]) for i in range(0, len(paths), BATCH))
    return np.vstack([model(torch.from_numpy(batch)).pooler_output.numpy().copy() for batch in batches])


def score(features: np.ndarray, labels: np.ndarray, parts: np.ndarray) -> float:
    """Mean class accuracy on the test pictures."""
    train, val, test = (parts == name for name in ("train", "val", "test"))

    def accuracy(model: LogisticRegression, chosen: np.ndarray) -> float:
        return balanced_accuracy_score(labels[chosen], model.predict(features[chosen]))

    costs = (1, 0.1, 0.01, 10) if val.any() else (1,)
    models = [LogisticRegression(C=c, max_iter=1000).fit(features[train], labels[train]) for c in costs]
    return accuracy(max(models, key=lambda model: accuracy(model, val)) if val.any() else models[0], test)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    with arguments.table.open(newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if any(row[split] != "unused" for split in SPLITS)]
    torch.set_num_threads(1)
    threadpool_limits(1)
    model = AutoModel.from_pretrained("facebook/dinov2-small", dtype=torch.float32).eval()

    start = time.process_time()
    features = embed(model, [arguments.folder / row["path"] for row in rows])
    seconds = time.process_time() - start

    labels = np.array([row["label"] for row in rows])
    scores = {split: score(features, labels, np.array([row[split] for row in rows])) for split in SPLITS}
    result = {
        "mean_class_accuracy": scores,
        "cpu_ms_per_picture": 1000 * seconds / len(rows),
        "pictures": len(rows),
    }
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
