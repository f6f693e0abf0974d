"""`salbow train`: write the workflow's configuration, start Snakemake, and show its progress."""

import contextlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any

from salbow import settings
from salbow.commands.progress import showing_progress
from salbow.configuration import TRAIN, Config
from salbow.cores import available
from salbow.errors import SalbowError
from salbow.files import errors_to, lock, write_whole
from salbow.pipeline.keys import ARTIFACTS, PROGRESS
from salbow.report.files import METRICS, MODEL, REPORT
from salbow.report.publishing import protect

_CONFIG = ARTIFACTS / "salbow-config.json"


def train(given: dict[str, Any], out: Path, *, cores: int | None, profile: str | None, dry_run: bool) -> None:
    """`given` holds keys of the workflow's configuration."""
    config, cores = settings.validate(Config, given, "the options").anchored(), available(cores)
    if dry_run:
        return _describe(config, out, cores)
    from salbow.pipeline import workers

    arguments = [TRAIN, "--snakefile", settings.HOME / "workflow/Snakefile", "--cores", "all" if profile else cores]
    arguments += ["--workflow-profile", settings.HOME / "profiles/default", "--configfile", _CONFIG]
    if profile:
        places = (Path(profile).absolute(), settings.HOME / "profiles" / profile)
        arguments += ["--profile", next((place for place in places if place.is_dir()), profile)]
    if paths := os.environ.get("PYTHONPATH"):
        os.environ["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, paths.split(os.pathsep)))

    protect(out)
    lock(out / ARTIFACTS)
    values = config.model_dump(mode="json") | {"results": str(ARTIFACTS), "out": "."}
    write_whole(out / _CONFIG, json.dumps(values, indent=2).encode())
    log = out / ARTIFACTS / "snakemake.log"
    # Snakemake sees only relative paths, so nothing in the folder's name is special.
    with errors_to(log), contextlib.chdir(out), showing_progress(ARTIFACTS / PROGRESS):
        if not profile:
            workers.warm_up(cores)
        from snakemake.cli import main

        try:
            main(list(map(str, arguments)))
        except SystemExit as end:
            failed = end.code
    if failed:
        lines = log.read_text(errors="replace").splitlines()
        causes = (line for line in lines if " stage failed: " in line or "No space left" in line)
        raise SalbowError(next(causes, f"The workflow did not finish; log: {log}"))
    headline = json.loads((out / METRICS).read_bytes())["verdict"][0]
    print(f"{headline}\nModel:  {out / MODEL}\nReport: {out / REPORT}")


def _describe(config: Config, out: Path, cores: int) -> None:
    """The first jobs alone, in a folder that is thrown away."""
    from salbow.datasets.summary import summary
    from salbow.pipeline.experiments import Trial
    from salbow.pipeline.plan import Plan
    from salbow.pipeline.workers import carry_out

    with tempfile.TemporaryDirectory(prefix="salbow-") as folder:
        trial = Trial(Plan(Path(folder), cores), TRAIN, config.model_copy(update={"out": out}))
        print(summary(carry_out(trial.plan, lambda: trial.surveyed.dataset)))
