# The plan knows every job by its output path. Rules ask it for their inputs, and hand their jobs to workers.

from pathlib import Path

from salbow.pipeline import worker
from salbow.pipeline.session import Session

SESSION = Session(config, workflow)
ROOT, JOBS = SESSION.config.results, SESSION.run.plan.jobs


wildcard_constraints:
    key="[0-9a-f]{16}",
    part=r"\w+",


def artifact(stage):
    return f"{ROOT}/{stage}/{{key}}/{{part}}.h5"


def log_of(stage):
    return f"{ROOT}/logs/{stage}/{{key}}/{{part}}.log"


def job(stage, wildcards):
    return JOBS[ROOT / stage / wildcards.key / f"{wildcards.get('part', stage)}.h5"]


def title(wildcards):
    return job("report", wildcards).arguments["experiment"].title


def inputs_of(stage):
    """The path says what an artifact was made from, so its inputs' ages do not matter."""
    return lambda wildcards: [ancient(str(path)) for path in job(stage, wildcards).inputs]


def doubling(amount):
    """Twice as much on each retry."""
    return lambda wildcards, attempt: amount * 2 ** (attempt - 1)


def execute(output, log):
    worker.execute(JOBS[Path(output)], log)
