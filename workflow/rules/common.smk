# A job is known by its wildcards: `key` hashes all that it depends on, and `part` names its shard. Its spec, a small
# JSON file, lists its inputs by name and its parameters. Inputs that no rule makes are lists of pictures.

import sys
import threading

from salbow.errors import briefly
from salbow.pipeline.run import ENVIRONMENT, Run
from salbow.report import files as names

RUN = Run(config, workflow, checkpoints)
ROOT, ENVIRONMENT = RUN.config.results, str(ENVIRONMENT)
JOB = f"{RUN.command} {{input.spec:q}} {{log:q}}"


def artifact(stage):
    return f"{ROOT / stage}/{{key,[0-9a-f]{{16}}}}/{{part,\\w+}}.h5"


def log_of(stage):
    return f"{ROOT / 'logs' / stage}/{{key}}/{{part}}.log"


def benchmark_of(stage):
    return f"{ROOT / 'benchmarks' / stage}/{{key}}/{{part}}.tsv"


def spec(wildcards):
    return RUN.spec(RUN.job(wildcards))


def upstream(name):
    """The job's inputs of that name: none, if its recipe does without."""
    return lambda wildcards: RUN.inputs(RUN.job(wildcards), name)


def keys(*names):
    return {name: lambda wildcards, name=name: RUN.job(wildcards).shown.get(name) for name in names}


def doubling(**amounts):
    """Twice as much on each retry."""
    return {name: lambda wildcards, attempt, n=n: n * 2 ** (attempt - 1) for name, n in amounts.items()}


def last_artifacts(experiment):
    job = RUN.publishing(experiment)
    return {"spec": RUN.spec(job), **{name: RUN.inputs(job, name) for name in job.inputs}}


@briefly()
def published(experiment):
    """They are updated, and not first removed, so a failed run leaves the last one's."""
    folder, wanted = RUN.config.folder(experiment), (*names.ALWAYS, names.MODEL)
    files = {
        name.partition(".")[0]: update(str(folder / name)) for name in wanted[: 4 + RUN.config.has_model(experiment)]
    }
    return files | {"report": report(files["report"], category="Experiments", labels={"experiment": experiment})}


@briefly()
def every_report(wildcards):
    return [str(RUN.config.folder(experiment) / names.METRICS) for experiment in RUN.config.runnable()]


@briefly()
def download_data():
    from salbow.datasets.download import download_all

    download_all(RUN.config.data)


@briefly()
def list_reports():
    if RUN.published and not RUN.config.out:
        from salbow.report.page import write_index

        if write_index(ROOT / "index.html"):
            print(f"The reports are listed in {ROOT / 'index.html'}", file=sys.stderr)


def cancel_timers():
    """The profile's limit on the rate of jobs leaves timers behind, which the interpreter would wait for at its end."""
    threading.main_thread().join()
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer) and thread.function.__module__.startswith("snakemake."):
            thread.cancel()


threading.Thread(target=cancel_timers, daemon=True).start()
