"""What someone who knows Snakemake expects of a workflow."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys

import h5py
import pytest

from running import ROOT, artifacts, jobs, rows, snakemake, stages
from salbow.pipeline.jobs import Job, files_in

QUICK = ["recipe=dense", "set={size: 64, words: 16, sample: 1000}"]


@pytest.fixture(scope="module")
def own(make_photos, tmp_path_factory):
    """A finished run on a folder of pictures, and its configuration."""
    folder = tmp_path_factory.mktemp("own")
    config = ["--config", f"images={make_photos(folder / 'photos', split=False)}", f"results={folder / 'out'}", *QUICK]
    snakemake("--cores", 16, *config)
    return folder / "out", config


def test_own_pictures_end_in_a_model_and_a_report(own):
    assert {"model.h5", "report.html", "metrics.json", "split.csv"} <= {p.name for p in (own[0] / "train").iterdir()}
    assert "Nothing to be done" in snakemake("--cores", 2, *own[1]).stderr


def test_an_edit_of_the_pictures_is_noticed_and_so_is_its_undoing(own):
    photos, before = own[0].parent / "photos", (own[0] / "train/split.csv").read_text()
    (photos / "cat/00.png").rename(own[0] / "aside.png")
    snakemake("--cores", 2, *own[1])
    assert len(rows(own[0] / "train/split.csv")) == 47
    (own[0] / "aside.png").rename(photos / "cat/00.png")
    snakemake("--cores", 2, *own[1])
    assert (own[0] / "train/split.csv").read_text() == before


def test_a_results_path_is_a_target_and_follows_the_settings(own):
    model = own[0] / "train/model.h5"
    first = model.read_bytes()
    for changes, same in ((["set={size: 64, words: 16, sample: 1000, c: 0.01}"], False), ([], True)):
        assert jobs(snakemake(model, "--dry-run", *own[1], *changes))["train"] == 1
        snakemake(model, "--cores", 2, *own[1], *changes)
        assert (model.read_bytes() == first) == same
    kernel = next(own[0].glob("kernel/*/0_1024.h5"))
    kernel.unlink()
    assert jobs(snakemake(kernel, "--cores", 1, *own[1])) == {"kernel": 1} and kernel.exists()


def test_forcing_a_rule_runs_what_follows(own):
    before = artifacts(own[0])
    snakemake("--cores", 2, "-R", "codebook", *own[1])
    assert stages(artifacts(own[0]) - before).keys() == {"codebook", "histograms", "kernel", "svm", "model", "report"}


def test_until_stops_at_a_stage(own, tmp_path):
    snakemake("--cores", 2, "--until", "sift", *own[1], f"results={tmp_path}")
    assert stages(artifacts(tmp_path)).keys() == {"pictures", "survey", "sift"}


def test_a_dry_run_shows_every_stage_and_fetches_and_writes_nothing(own, tmp_path):
    there = {"env": os.environ | {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}}
    said = snakemake("--dry-run", *own[1][:2], f"results={tmp_path / 'out'}", "recipe=pretrained", **there)
    assert {"weights", "pictures", "survey", "histograms", "kernel", "model"} <= jobs(said).keys()
    assert jobs(said)["svm"] == 6 and not any(tmp_path.iterdir())


def test_the_rule_graph_is_the_architecture_pages_figure(tmp_path):
    drawn = snakemake("demo", "--rulegraph", "mermaid-js", "--config", f"results={tmp_path}").stdout
    manual = (ROOT / "docs/architecture.md").read_text().partition("```mermaid")[2].partition("```")[0]
    names = dict(re.findall(r"(id\d+)\[(\w+)\]", drawn))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(id\d+) --> (id\d+)", drawn)}
    assert edges == set(re.findall(r"(\w+) --> (\w+)", manual)) and not any(tmp_path.iterdir())


def test_each_rule_declares_its_jobs_inputs_and_parameters(demo, trained):
    text = "".join(path.read_text() for path in (ROOT / "workflow/rules").glob("*.smk"))
    rules = dict(re.findall(r"^(?:rule|checkpoint) (\w+):\n((?: .*\n)+)", text, re.MULTILINE))
    specs = [spec for root in (demo[0], trained / "run/artifacts") for spec in root.glob("specs/[!n]*/*.json")]
    assert len(specs) > 50
    for job in map(Job.read, specs):
        rule = rules[job.stage]
        assert job.inputs.keys() <= set(re.findall(r'upstream\("(\w+)"\)', rule)) and "shell:" in rule
        assert job.shown.keys() == set(re.findall(r'"(\w+)"', rule.partition("params:")[2]))


def test_a_cluster_job_reads_only_what_it_declares(own, tmp_path):
    """The job is run as an executor would, in a folder with nothing but its spec and its inputs."""
    job = Job.read(next(own[0].glob("specs/*/codebook.json")))
    moved = json.loads(json.dumps(job._asdict()).replace(str(own[0]), str(tmp_path)))
    for file in map(str, [job.spec, *files_in(job.inputs)]):
        os.makedirs(os.path.dirname(copy := file.replace(str(own[0]), str(tmp_path))), exist_ok=True)  # noqa: PTH103, PTH120
        shutil.copy(file, copy)
    Job(**moved).spec.write_text(json.dumps(moved))
    target = f"codebook:key={job.spec.parent.name},part=codebook"
    config = ["--config", "images=absent", f"results={tmp_path}"]
    snakemake("--target-jobs", target, "--allowed-rules", "codebook", "--mode", "remote", "--cores", 1, *config)
    with h5py.File(job.output) as theirs, h5py.File(moved["output"]) as ours:
        assert (ours["words"][()] == theirs["words"][()]).all() and job.spec.stat().st_size < 5000


def test_another_workflow_uses_it_as_a_module(own, tmp_path):
    config = {"images": str(own[0].parent / "photos"), "recipe": "dense", "results": "s"}
    config["set"] = {"size": 64, "words": 16, "sample": 1000}
    (tmp_path / "Snakefile").write_text(f"""
rule all:
    input: "count.txt"

module salbow:
    snakefile: "{ROOT / "workflow/Snakefile"}"
    config: {config}

use rule * from salbow as salbow_*

use rule svm from salbow as salbow_svm with:
    resources: mem_mb=123

rule tally:
    input: "s/train/predictions.csv"
    output: "count.txt"
    shell: "wc -l < {{input}} > {{output}}"
""")
    assert "mem_mb=123" in snakemake("--cores", 2, cwd=tmp_path).stderr
    assert int((tmp_path / "count.txt").read_text()) == len(rows(own[0] / "train/predictions.csv")) + 1
    assert "Nothing to be done" in snakemake("--cores", 2, cwd=tmp_path).stderr
    (tmp_path / "Snakefile").write_text((tmp_path / "Snakefile").read_text().replace("1000}", "1000, 'c': 7}"))
    next(tmp_path.glob("s/sift/*/*.h5")).write_bytes(b"")
    snakemake("--cores", 2, cwd=tmp_path)
    assert {row["C"] for row in rows(tmp_path / "s/train/tables/settings.csv")} == {"7"}


def test_an_experiment_file_may_name_pictures(own, tmp_path):
    text = (
        f"images: {own[0].parent / 'photos'}\nrecipes:\n  small: {{extends: dense, size: 64, words: 16, sample: 1000}}"
    )
    (tmp_path / "mine.yaml").write_text(text)
    snakemake("mine", "--cores", 2, "--config", f"results={own[0]}", f"experiments={tmp_path / 'mine.yaml'}")
    assert (own[0] / "mine/model.h5").read_bytes() == (own[0] / "train/model.h5").read_bytes()


def test_benchmarks_and_snakemakes_own_report(demo, tmp_path):
    for path in demo[0].glob("svm/*/*.h5"):
        table = (demo[0] / "benchmarks" / path.relative_to(demo[0])).with_suffix(".tsv").read_text().splitlines()
        assert float(next(csv.DictReader(table, delimiter="\t"))["s"]) > 0
    snakemake("demo", "--report", tmp_path / "report.html", "--config", f"results={demo[0]}")
    page = (tmp_path / "report.html").read_text()
    assert "lsda_neighbours" in page and "demo/report.html" in page


@pytest.mark.parametrize("warm", [True, False])
def test_a_native_crash_is_in_the_log(own, tmp_path, warm):
    (tmp_path / "crash.py").write_text(
        "import ctypes, salbow\n"
        "def describe(level):\n    ctypes.CDLL(None).perror(b'from C')\n    ctypes.string_at(0)\n"
        "CRASH = salbow.Descriptor(1, describe)"
    )
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    config = [*own[1][:2], f"results={tmp_path / 'out'}", "recipe=dense", "set={descriptors: 'crash:CRASH', size: 64}"]
    if not warm:  # too long a path for a socket
        (long := tmp_path / ("t" * 120)).mkdir()
        env["TMPDIR"] = str(long)
    subprocess.run([sys.executable, "-m", "snakemake", "-c1", *config], cwd=ROOT, env=env, capture_output=True)
    logs = "".join(log.read_text() for log in tmp_path.glob("out/logs/sift/*/*.log"))
    assert "from C" in logs and "Segmentation fault" in logs and "crash.py" in logs


def test_conda_builds_and_uses_the_rules_environment(make_photos, tmp_path):
    if not (shutil.which("conda") and os.environ.get("SALBOW_TEST_CONDA")):
        pytest.skip("needs conda, and SALBOW_TEST_CONDA=1")
    photos = make_photos(tmp_path / "photos", labels=("cat", "cup"), split=False, count=5)
    config = ["--config", f"images={photos}", *QUICK]
    snakemake("--snakefile", ROOT / "Snakefile", "--sdm", "conda", "--cores", 2, *config, cwd=tmp_path)
    assert (tmp_path / "results/train/model.h5").exists()
    assert f"{tmp_path}/.snakemake/conda/" in next(tmp_path.glob("results/logs/svm/*/*.log")).read_text()


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("codebook", "extends: demo", "cannot be called 'codebook'"),
        ("logs", "extends: demo", "cannot be called 'logs'"),
        ("mine", "dataset: scene16", "no dataset 'scene16'"),
    ],
)
def test_a_wrong_experiment_gets_one_line(tmp_path, name, text, message):
    (tmp_path / f"{name}.yaml").write_text(text)
    config = [f"results={tmp_path / 'out'}", f"experiments={tmp_path / name}.yaml"]
    assert message in snakemake(name, "--cores", 1, "--config", *config, fails=True).stderr.splitlines()[-1]
