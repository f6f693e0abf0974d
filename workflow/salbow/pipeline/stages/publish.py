"""The last job of an experiment. It has no artifact."""

from pathlib import Path

from salbow.report.publishing import publish


def run(report: Path, model: Path | None, survey: Path, repairs: list[Path], folder: Path, spared: list[str]) -> None:
    publish(report, model, folder, spared)
