"""From an experiment to the job that publishes its report and its model."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from salbow.datasets.splits import with_split
from salbow.errors import SalbowError
from salbow.experiment import Experiment
from salbow.files import write_whole
from salbow.pipeline.intake import Intake, Surveyed, pinned
from salbow.pipeline.jobs import Job
from salbow.pipeline.plan import Plan
from salbow.pipeline.stages.publish import is_published
from salbow.pipeline.training import Training
from salbow.report.files import ALWAYS, MODEL


@dataclass
class Trial:
    """An experiment in a plan. Its methods raise `Pending` at a checkpoint, and are then called again."""

    plan: Plan
    name: str
    experiment: Experiment
    folder: Path  # that it is published in
    data: Path  # the folder of the benchmarks
    own: Path  # the folder that is never searched for pictures

    @cached_property
    def surveyed(self) -> Surveyed:
        """With its splits."""
        experiment = self.experiment
        recipe, own = next(iter(experiment.recipes.values())), bool(experiment.images)
        dataset, levels, survey = self._intake.survey(recipe, find_repeats=own, name=self.name)
        if own:
            learns = any(branch.learns for r in experiment.recipes.values() for branch in r.whole_branches)
            dataset = with_split(dataset, recipe.seed, experiment.folds, learns=learns)
        return Surveyed(dataset, levels, survey)

    @cached_property
    def publish(self) -> Job:
        plan, _ = self.plan, self._intake  # a mistake in the data is named before any weights are fetched
        recipes = {name: pinned(plan, recipe) for name, recipe in self.experiment.recipes.items()}
        experiment, (dataset, levels, survey) = self.experiment.model_copy(update={"recipes": recipes}), self.surveyed
        trainings = [Training(self._intake, dataset, recipe, levels) for recipe in recipes.values()]
        fits = [t.fits(keep=bool(experiment.images) and t is trainings[0]) for t in trainings]
        shards = self._intake.shards(experiment.shown(levels).size, trainings[0].recipe.shard_size)
        inputs: dict[str, Any] = {
            "dataset": plan.listed(dataset.as_list()),
            "pictures": [shard.pictures for shard in shards],
            "svm": [[fit.svm for fit in recipe] for recipe in fits],
            "selection": [[[b["selection"] for b in fit.fitted if "selection" in b] for fit in r] for r in fits],
        }
        report = plan.add("report", inputs, experiment=experiment, levels=levels)
        model = trainings[0].model() if experiment.images else None

        # A table that the run was given is never replaced, even if an earlier run wrote it.
        spared = [name for name in ALWAYS if (self.folder / name).resolve() == Path(experiment.images).resolve()]
        inputs = {"report": report, "model": model, "checkpoints": [*self._painted, survey]}
        output, params = (
            plan.root / "publish" / "named" / f"{self.name}.h5",
            {"folder": str(self.folder), "spared": spared},
        )
        job = plan.jobs[str(output)] = Job("publish", str(output), inputs, params, {})
        if not is_published(Path(report), self.folder, spared, Path(model) if model else None):
            plan.urgent.add(job.output)
        if not plan.preview:  # for `prune`
            used = [f"{Path(path).parent.name}/{Path(path).stem}" for path in plan.needs(job.output)]
            write_whole(self.record, json.dumps(used).encode())
        return job

    @property
    def record(self) -> Path:
        return self.plan.root / "runs" / f"{self.name}.json"

    @cached_property
    def _intake(self) -> Intake:
        experiment = self.experiment
        if experiment.images:
            from salbow.datasets.own import read_dataset

            self._protect()
            return Intake(self.plan, read_dataset(Path(experiment.images), ignore=self.own, **experiment.reading()))
        if experiment.dataset == "demo":
            from salbow.datasets.demo import demo_dataset

            dataset, (painted,) = demo_dataset(self.plan.root / "demo-pictures"), self._painted
            if not all(Path(picture.path).exists() for picture in dataset.pictures):
                self.plan.remake(painted)
            return Intake(self.plan, dataset, imagined=not self.plan.wait_for(painted))
        from salbow.datasets.benchmarks import read_benchmark

        protocol = experiment.model_dump(include={"splits", "train_per_class", "max_test_per_class"})
        return Intake(self.plan, read_benchmark(experiment.dataset, self.data, **protocol))

    @property
    def _painted(self) -> list[str]:
        folder = str(self.plan.root / "demo-pictures")
        return [self.plan.add("paint", {}, folder=folder)] if self.experiment.dataset == "demo" else []

    def _protect(self) -> None:
        """A run may replace an earlier run's files, and nothing else."""
        there = [self.folder / name for name in (MODEL, *ALWAYS, "tables") if (self.folder / name).exists()]
        if there and not (self.folder / "tables" / "times.csv").exists() and not self.record.exists():
            raise SalbowError(f"The run would overwrite {there[0].absolute()}, which no run wrote. Use another folder.")
