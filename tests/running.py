"""Running salbow and Snakemake as people do."""

import csv
import io
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from salbow.configuration import Config
from salbow.pipeline.experiments import Trial
from salbow.pipeline.plan import Plan
from salbow.pipeline.workers import carry_out

ROOT = Path(__file__).parents[1]
SALBOW = [sys.executable, "-P", "-c", "from salbow.cli import main; main()"]
# Every stage, in a few seconds.
SMALL = {"size": 80, "words": 24, "sample": 2000, "shard_size": 16, "descriptors": ["sift", "opponent-sift"]}


def small(**changes):
    return ["--recipe", "combined", *(f"--set={key}={value}" for key, value in (SMALL | changes).items())]


def run(command, fails=False, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert bool(result.returncode) == fails, result.stdout[-3000:] + result.stderr[-3000:]
    assert "Traceback" not in result.stderr
    return result


def salbow(*arguments, **options):
    return run([*SALBOW, *arguments], **options)


def snakemake(*arguments, cwd=ROOT, **options):
    return run([sys.executable, "-m", "snakemake", *arguments], cwd=cwd, **options)


def jobs(result):
    """How many jobs of each stage Snakemake set out to run."""
    table = (result.stdout + result.stderr).partition("Job stats:")[2].partition("total")[0]
    return Counter({name: int(count) for name, count in re.findall(r"^(\w+) +(\d+)$", table, re.MULTILINE)})


def artifacts(root):
    """Each artifact, with the moment that it was written."""
    return {(path, path.stat().st_mtime_ns) for path in root.glob("*/*/*.h5")}


def stages(written):
    return Counter(path.parts[-3] for path, _ in written)


def rows(source):
    return list(csv.DictReader(io.StringIO(source.read_text("utf-8") if isinstance(source, Path) else source)))


def experiment(name, **config):
    """Plan and run an experiment without Snakemake, in workers that stay warm from test to test."""
    config = Config(**config)
    trial = Trial(Plan(config.results, 2), name, config)
    carry_out(trial.plan, lambda: trial.publish)


def train(photos, out, **config):
    experiment("train", results=out / "artifacts", out=out, images=str(photos), **config)
