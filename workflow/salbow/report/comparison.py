"""The verdict, and the sections that set recipes beside each other and beside the papers."""

from collections.abc import Iterator

import numpy as np

from salbow.datasets.dataset import Dataset
from salbow.experiment import Experiment
from salbow.report import plots
from salbow.report.parts import Section, Table, percent
from salbow.report.results import Outcome, Result

Results = dict[str, Result]


def verdict(experiment: Experiment, results: Results) -> list[str]:
    """The headline, and then a sentence for each claim."""
    name, result = next(iter(results.items()))
    low, high = (percent(end, digits=1) for end in result.interval)
    target = result.outcomes[0].target
    headline = f"{target.measure}{f' of {name}' * (len(results) > 1)}: {percent(result.score, digits=1)} %"
    headline += f" (95 % interval {low} to {high})."
    if name in experiment.published:
        headline += f" The paper has {experiment.published[name]:.2f} %."
    elif not target.several:
        chance, largest = guessing(result.outcomes[0])
        headline += (
            f" Always guessing the largest class gets {percent(chance, digits=1)} %. Plain accuracy is "
            f"{percent(result.accuracy, digits=1)} %, against {percent(largest, digits=1)} % for that guess."
        )
    sentences = [headline]
    for claim in experiment.claims:
        gain, lower, upper = results[claim.better].gain(results[claim.than])
        ends = f"{percent(lower, '+', 1)} to {percent(upper, '+', 1)}"
        sentences.append(f"{claim.says}: {_finding(lower, upper)} ({percent(gain, '+', 1)} points; {ends}).")
    return sentences


def guessing(outcome: Outcome) -> tuple[float, float]:
    """The balanced and the plain accuracy of always naming the largest class."""
    counts = outcome.target.counts
    return 1 / np.count_nonzero(counts), float(counts.max() / len(outcome.pictures))


def sections(experiment: Experiment, dataset: Dataset, results: Results) -> Iterator[Section]:
    if experiment.dataset or len(results) > 1:
        yield _scores(experiment, results)
    if experiment.claims:
        yield _claims(experiment, results)
    if experiment.published_recalls:
        yield _by_class(experiment, dataset, results)
    if experiment.published_changes:
        yield _changes(experiment, results)
    for sweep in experiment.sweeps:
        points = [results[name] for name in sweep.points.values()]
        curve = (
            list(sweep.points),
            [100 * r.score for r in points],
            [100 * (r.deviation or 0) for r in points],
        )
        plot = plots.lines(({"": curve}, sweep.axis, "mean class accuracy, %"), marker="o")
        yield Section(sweep.title, "Bars are the standard deviation over the splits.", plot=plot)


def _finding(low: float, high: float) -> str:
    return "held" if low > 0 else "did not hold, as the reverse is true" if high < 0 else "not shown"


def _scores(experiment: Experiment, results: Results) -> Section:
    timed, rows = bool(experiment.published_seconds), []
    for name in results | experiment.published:
        published = f"{experiment.published[name]:.2f}" if name in experiment.published else ""
        row = [name, "", "", published, "", ""]
        if result := results.get(name):
            training, test = result.seconds
            row = [name, percent(result.score), percent(result.deviation), published, f"{training:.1f}"]
            row.append(f"{1000 * test:.1f}")
        theirs = experiment.published_seconds.get(name)
        rows.append(
            row + ([f"{theirs[0]:.0f}" if theirs[0] else "", f"{1000 * theirs[1]:.0f}"] if theirs else ["", ""]) * timed
        )
    header = ["recipe or work", "ours, %", "deviation", "published, %", "training, s", "test picture, ms"]
    splits = len(next(iter(results.values())).outcomes)
    return Section(
        "Scores",
        f"The mean over classes, with its mean and standard deviation over {splits} split{'s' * (splits > 1)}. Times "
        "are CPU time, and count work that recipes share in each of them. A test picture's is that of its features.",
        Table("scores", header + ["published training, s", "published test, ms"] * timed, rows),
    )


def _claims(experiment: Experiment, results: Results) -> Section:
    rows = []
    for claim in experiment.claims:
        gain, low, high = results[claim.better].gain(results[claim.than])
        rows.append([claim.better, claim.than, *(percent(x, "+") for x in (gain, low, high)), _finding(low, high)])
    return Section(
        "Gains",
        "In points, with paired 95 % intervals over the test pictures. A claim held if its interval lies above zero.",
        Table("gains", ["recipe", "against", "gain", "from", "to", "claim"], rows),
    )


def _by_class(experiment: Experiment, dataset: Dataset, results: Results) -> Section:
    rows = [[name, *map(percent, result.by_class.mean(axis=0))] for name, result in results.items()]
    for name, rates in experiment.published_recalls.items():
        rows.append([f"{name} (published)", *(f"{rates[label]:.2f}" for label in dataset.classes)])
    return Section("Each class, beside the published figures", "", Table("by-class", ["", *dataset.classes], rows))


def _changes(experiment: Experiment, results: Results) -> Section:
    fused, rows = next(iter(results.values())), []
    for name, theirs in experiment.published_changes.items():
        change = np.round((fused.by_class - results[name].by_class).mean(axis=0), 9)
        ours = [int(hit.sum()) for hit in (change > 0.05, change > 0, change < 0, change < -0.05)]
        rows += [[name, *ours], [f"{name} (published)", *theirs]]
    header = ["from", "up by over 5 points", "up", "down", "down by over 5 points"]
    return Section("Classes that fusion helps and harms (Table 3)", "", Table("changes", header, rows))
