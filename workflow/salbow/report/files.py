"""The names of what a run publishes."""

MODEL = "model.h5"
REPORT, METRICS, SPLIT, PREDICTIONS = ALWAYS = ("report.html", "metrics.json", "split.csv", "predictions.csv")


def table(name: str) -> str:
    return f"tables/{name}.csv"


# One run may have a table that the next lacks, which must not then be left behind.
_TABLES = "by-class changes classes confusion crossing disputed gains kinds scores settings skipped times weights"
OCCASIONAL = tuple(map(table, _TABLES.split()))
