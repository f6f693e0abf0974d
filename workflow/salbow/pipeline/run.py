"""What the rules ask: a job's inputs and parameters, by its wildcards.

An experiment is planned when Snakemake first wants its files. A cluster job plans nothing, and reads its own spec.
"""

import shlex
import sys
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from salbow import settings
from salbow.configuration import Config
from salbow.cores import available
from salbow.datasets.summary import summary
from salbow.errors import SalbowError, briefly
from salbow.files import lock
from salbow.fingerprints import digest
from salbow.pipeline import workers
from salbow.pipeline.experiments import Trial
from salbow.pipeline.jobs import Job, files_in
from salbow.pipeline.keys import FOLDERS, STAGES
from salbow.pipeline.plan import Pending, Plan
from salbow.relay import relay

ENVIRONMENT = settings.HOME / "envs" / "stages.yaml"


class Run:
    @briefly()
    def __init__(self, config: dict[str, Any], workflow: Any, checkpoints: Any) -> None:
        if not workflow.modifier.is_main_snakefile():  # a module may be handed another workflow's keys too
            config = {key: value for key, value in config.items() if key in Config.model_fields}
        self.config = settings.validate(Config, config, "the configuration")
        for name, file in self.config.files.items():
            if name in {*STAGES, *FOLDERS, "all", "download", "everything"} or set(name) & set("{}"):
                raise SalbowError(f"An experiment cannot be called '{name}', which the workflow uses. Rename {file}.")
        self._conda = any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)
        python = "python" if self._conda else sys.executable
        self.command = shlex.join([python, "-P", "-S", str(Path(__file__).with_name("job.py"))])
        self._workflow, self._checkpoints = workflow, checkpoints
        self._trials: dict[str, Trial] = {}
        self._jobs: dict[Path, Job] = {}  # by spec
        self.published: dict[str, Job] = {}

    @briefly()
    def job(self, wildcards: Any) -> Job:
        spec = self.config.results / "specs" / wildcards.key / f"{wildcards.part}.json"
        targets = [target.wildcards_dict for target in self._workflow.dag_settings.target_jobs]
        if targets and dict(wildcards) not in targets:  # a cluster job has no use for earlier ones
            return Job("", str(spec), {}, {}, {})
        if spec not in self._jobs:
            self._jobs[spec] = Job.read(spec)
        return self._jobs[spec]

    def inputs(self, job: Job, name: str) -> list[str]:
        """A path says what a file was made from, so its age does not matter."""
        files = [f for f in files_in(job.inputs.get(name)) if not f.endswith(".json") or self._is_written(f)]
        return [file if self._reruns else ancient(file) for file in files]

    def spec(self, job: Job) -> list[str]:
        """Snakemake runs a job whose spec is new. A preview writes none, so a new file elsewhere stands in."""
        if self._trials and job.output in self._plan.urgent:
            return [self._new_file.name if self._plan.preview else str(job.spec)]
        return [ancient(str(job.spec))] if job.stage and self._is_written(job.spec) else []

    def publishing(self, name: str) -> Job:
        """Plan an experiment as far as its next checkpoint, or to its end."""
        locked = self._workflow.scheduler and self._workflow.execution_settings.lock  # which Snakemake must undo
        return self._publishing(name) if locked else briefly()(self._publishing)(name)

    def _publishing(self, name: str) -> Job:
        if name not in self.published:
            if name not in self._trials:
                self._trials[name] = Trial(self._plan, name, self.config)
            try:
                self.published[name] = self._trials[name].publish
            except Pending as pending:
                if self._workflow.dag_settings.until:  # which cannot see past a checkpoint
                    workers.run(self._plan, self._plan.needs(pending.job.output))
                    return self.publishing(name)
                self._begin()
                key, part = Path(pending.job.output).with_suffix("").parts[-2:]
                if pending.job.stage == "weights":
                    relay(self.config.results.absolute() / "logs" / "weights" / key / f"{part}.log")
                getattr(self._checkpoints, pending.job.stage).get(key=key, part=part)  # raises, to be called again
                raise SalbowError(f"{pending.job.output} was removed while the run was under way.") from None
            if self._trials[name].experiment.images and not self._plan.preview:
                print(summary(self._trials[name].surveyed.dataset), flush=True)
            self._begin()
        return self.published[name]

    @cached_property
    def _plan(self) -> Plan:
        workflow, root = self._workflow, self.config.results
        if not (preview := workflow.executor_plugin is None or workflow.dryrun):
            lock(root)
        cores = available(workflow.resource_settings.cores or 1)
        environment = digest(ENVIRONMENT.read_bytes()) * self._conda
        forced = workflow.dag_settings.forceall or any("pictures" in str(x) for x in workflow.dag_settings.forcerun)
        return Plan(root, cores, preview=preview, forced=forced, environment=environment)

    @cached_property
    def _reruns(self) -> bool:
        """Whether Snakemake may run a finished job again. Behind an ancient input, it would then overlook all else."""
        dag = self._workflow.dag_settings
        return bool(dag.forcerun or dag.forceall) or {trigger.name for trigger in dag.rerun_triggers} != {"MTIME"}

    @cached_property
    def _new_file(self) -> Any:
        return tempfile.NamedTemporaryFile(prefix="salbow-spec-")

    def _is_written(self, file: str | Path) -> bool:
        """A preview writes no specs or lists, and shows the jobs without them."""
        return not (self._trials and self._plan.preview) or Path(file).exists()

    def _begin(self) -> None:
        """Make what has been planned so far ready to run."""
        plan = self._plan
        self._jobs |= {job.spec: job for job in plan.jobs.values()}
        if not plan.preview:
            plan.save()
            if (plan.urgent or self._reruns) and self._workflow.local_exec and not self._conda:
                workers.serve(plan.cores)
