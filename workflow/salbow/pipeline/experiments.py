"""From an experiment to the job that publishes its report and its model."""

import json
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from salbow.configuration import Config
from salbow.datasets.splits import with_split
from salbow.files import write_whole
from salbow.pipeline.intake import Intake, Surveyed, pinned
from salbow.pipeline.jobs import Job, files_in
from salbow.pipeline.plan import Plan
from salbow.pipeline.training import Training
from salbow.report.files import ALWAYS
from salbow.report.publishing import is_published, protect


class Trial:
    """An experiment in a plan. Its properties raise `Pending` at a checkpoint, and are then asked for again."""

    def __init__(self, plan: Plan, name: str, config: Config) -> None:
        self.plan, self.name, self.experiment, self.folder = plan, name, config.experiment(name), config.folder(name)
        self._record = plan.root / "runs" / f"{name}.json"  # of the artifacts in use, for `prune`
        if self.experiment.images:
            protect(self.folder)
        self._intake = Intake(plan, config.dataset(self.experiment, preview=plan.preview))

    @cached_property
    def surveyed(self) -> Surveyed:
        """With its splits."""
        experiment, recipes = self.experiment, list(self.experiment.recipes.values())
        learns = any(branch.learns for recipe in recipes for branch in recipe.whole_branches)
        split = partial(with_split, seed=recipes[0].seed, n_folds=experiment.folds, learns=learns)
        return self._intake.survey(recipes[0], split if experiment.images else None, self.name)

    @cached_property
    def publish(self) -> Job:
        plan, own = self.plan, self.experiment.images
        recipes = {name: pinned(plan, recipe) for name, recipe in self.experiment.recipes.items()}
        experiment, (dataset, levels, survey) = self.experiment.model_copy(update={"recipes": recipes}), self.surveyed
        trainings = [Training(self._intake, dataset, recipe, levels) for recipe in recipes.values()]
        fits = [training.fits(keep=bool(own) and training is trainings[0]) for training in trainings]
        shards = self._intake.shards(experiment.shown(levels).size, trainings[0].recipe.shard_size)
        inputs: dict[str, Any] = {"dataset": plan.listed(dataset.as_list()), "pictures": [s.pictures for s in shards]}
        inputs["svm"] = [[fit.svm for fit in recipe] for recipe in fits]
        inputs["selection"] = [[[b["selection"] for b in fit.fitted if "selection" in b] for fit in r] for r in fits]
        report = plan.add("report", inputs, experiment=experiment, levels=levels)
        model = trainings[0].model() if own else None

        # A table that the run was given is never replaced, even if an earlier run wrote it.
        spared = [name for name in ALWAYS if (self.folder / name).resolve() == Path(own).resolve()]
        inputs, output = {"report": report, "model": model, "survey": survey}, plan.root / f"runs/named/{self.name}.h5"
        inputs["repairs"] = sorted(plan.damaged.intersection(plan.needs(*files_in(inputs))))
        params = {"folder": str(self.folder), "spared": spared}
        job = plan.jobs[str(output)] = Job("publish", str(output), inputs, params, {})
        if inputs["repairs"] or not is_published(Path(report), Path(model) if model else None, self.folder, spared):
            plan.urgent.add(job.output)
        if not plan.preview:
            used = [f"{Path(path).parent.name}/{Path(path).stem}" for path in plan.needs(job.output)]
            write_whole(self._record, json.dumps(used).encode())
        return job
