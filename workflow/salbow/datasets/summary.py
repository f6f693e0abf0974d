"""What is said of people's own pictures before the work on them begins."""

from collections import Counter

from salbow.datasets.dataset import Dataset

_LISTED = 20  # skipped files


def summary(dataset: Dataset) -> str:
    pictures = dataset.pictures
    if dataset.folded:
        columns = {"all": pictures, "scored": [p for p in pictures if "test" in p.roles]}
        how = f"Folds: {len({p.fold for p in pictures})}, of which {dataset.n_splits} scored."
    else:
        columns = {role: [p for p in pictures if role in p.roles] for role in ("train", "val", "test")}
        columns, how = {role: some for role, some in columns.items() if some}, "The split is your own."
    counts = [Counter(label for p in some for label in p.labels) for some in columns.values()]
    lines = [f"{len(pictures):,} pictures in {len(dataset.classes)} classes. {how}"]
    lines.append("".join(f"{name:>7}" for name in columns) + "  class")
    lines += ["".join(f"{count[label]:7}" for count in counts) + f"  {label}" for label in dataset.classes]
    if dataset.repeats:
        lines.append(f"Sets of copies or near-copies: {len(dataset.repeats)}")
    if dataset.skipped:
        lines.append(f"Skipped: {len(dataset.skipped)}")
        lines += [f"  {name}: {reason}" for name, reason in dataset.skipped[:_LISTED]]
        lines += ["  The report lists the rest."] * (len(dataset.skipped) > _LISTED)
    return "\n".join(lines + dataset.notes)
