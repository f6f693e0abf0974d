"""The names of what a run publishes."""

MODEL = "model.h5"
REPORT, METRICS, SPLIT, PREDICTIONS = ALWAYS = ("report.html", "metrics.json", "split.csv", "predictions.csv")


def table(name: str) -> str:
    return f"tables/{name}.csv"


# Tables that one run may have and the next may lack, which must not then be left behind.
OCCASIONAL = tuple(map(table, ("classes", "confusion", "crossing", "disputed", "settings", "skipped", "weights")))
