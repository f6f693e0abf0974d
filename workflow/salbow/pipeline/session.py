"""What the Snakefile knows: its configuration, and a run that grows by each experiment that is asked for."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import Field

from salbow import settings
from salbow.errors import SalbowError
from salbow.experiment import load_experiment
from salbow.pipeline import worker
from salbow.pipeline.plan import Plan
from salbow.pipeline.runs import Run
from salbow.recipe import Several


class Config(settings.Settings):
    """config/README.md explains each key."""

    data: Path = Path("data")
    results: Path = Path("results")
    experiments: Several[Path] | None = None
    set: dict[str, Any] = Field(default_factory=dict)
    planned: bool = False  # by `salbow train`, which also holds the lock


@contextmanager
def _briefly() -> Iterator[None]:
    """Snakemake would wrap the message in a traceback."""
    try:
        yield
    except SalbowError as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        os._exit(1)


class Session:
    """Only Snakemake's main process plans. A cluster job, which parses the Snakefile again, reads that plan."""

    @_briefly()
    def __init__(self, config: dict[str, Any], workflow: Any) -> None:
        self.config, self._workflow = settings.validate(Config, config, "the configuration"), workflow
        root, own = self.config.results, self.config.experiments or ()
        self._plans = workflow.is_main_process and not self.config.planned
        self.run = Run(Plan(root)) if self._plans else Run.resume(root)
        self._files = {name: Path(name) for name in settings.shipped("experiment")} | {p.stem: p for p in own}
        self.experiments = list(self._files if self._plans else self.run.targets)

    @_briefly()
    def target(self, name: str) -> str:
        from salbow.datasets.benchmarks import read_benchmark
        from salbow.datasets.demo import demo_dataset
        from salbow.datasets.survey import survey

        if name not in self.run.targets:
            experiment, root = load_experiment(self._files[name], self.config.set), self.config.results
            if experiment.dataset == "demo":
                dataset = demo_dataset(root / "demo-pictures")
            else:
                protocol = experiment.model_dump(include={"splits", "train_per_class", "max_test_per_class"})
                dataset = read_benchmark(experiment.dataset, self.config.data, **protocol)
            dataset = survey(dataset, root / "survey", cores=self._cores, find_repeats=False)
            self.run.add(name, experiment, dataset, root / name)
        return str(self.run.targets[name])

    @_briefly()
    def everything(self) -> list[str]:
        """The demo, and each experiment whose data and packages are there."""
        from salbow.datasets.benchmarks import present
        from salbow.vision.network import fetch_weights

        if self._plans and not self.run.targets:
            absent, data = [], self.config.data
            for name, file in self._files.items():
                experiment = load_experiment(file, self.config.set)
                if experiment.dataset != "demo" and not present(experiment.dataset, data):
                    absent.append(name)
                    continue
                try:
                    for network in {n for recipe in experiment.recipes.values() for n in recipe.networks}:
                        fetch_weights(network)
                except SalbowError as error:
                    print(f"Not run: {name}. {error}", file=sys.stderr)
                else:
                    self.target(name)
            if absent:
                print(f"Not run, as their data is not in {data}: {', '.join(absent)}.", file=sys.stderr)
                print(f"Get it with: snakemake download --cores 1 --config data={data}", file=sys.stderr)
        return [str(target) for target in self.run.targets.values()]

    @_briefly()
    def begin(self) -> None:
        if self._plans and self.run.targets:
            self.run.begin()
        if self.run.targets and self._workflow.local_exec:
            worker.start(self._cores)
            # Each pass of the limiter leaves a timer that starts another pass, and the last one delays the exit.
            self._workflow.scheduler.job_rate_limiter = None

    def finish(self) -> None:
        from salbow.report.page import write_index

        if self._plans and self.run.targets:
            write_index(self.config.results)
            print(f"The reports are listed in {self.config.results / 'index.html'}", file=sys.stderr)

    @_briefly()
    def download(self) -> None:
        from salbow.datasets.download import download_all

        download_all(self.config.data)

    @property
    def _cores(self) -> int:
        return min(self._workflow.resource_settings.cores or 1, os.cpu_count() or 1)
