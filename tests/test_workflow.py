import json
import os

import h5py
import pytest

from layouts import make_layout
from running import artifacts, experiment, jobs, rows, snakemake, stages
from salbow import settings
from salbow.datasets.benchmarks import BENCHMARKS, present
from salbow.experiment import load_experiment
from salbow.pipeline.keys import STAGES

PIXEL_STAGES = {"saliency", "lambda", "diffusion", "sift"}


def dry(results, *config, **options):
    return jobs(snakemake("demo", "--dry-run", "--config", f"results={results}", *config, **options))


def test_the_demo_runs_every_stage(demo):
    results = demo[0]
    assert stages(artifacts(results)).keys() >= set(STAGES) - {"appearance", "model", "origin", "weights"}
    for path in results.glob("*/*/*.h5"):
        with h5py.File(path) as file:
            assert file.attrs["format"] == "1" and file.attrs["parameters"]
        assert (results / "logs" / path.relative_to(results).with_suffix(".log")).stat().st_size
    assert json.loads((results / "demo/metrics.json").read_text())["balanced_accuracy"] > 0.9
    assert "made-up set" in (results / "demo/report.html").read_text()
    assert 'href="demo/report.html"' in (results / "index.html").read_text()


def test_absent_data_is_named_with_its_command(demo):
    assert "flowers17" in demo[1].stderr and "snakemake download --cores 1" in demo[1].stderr
    said = snakemake("flowers17", "--cores", 1, "--config", f"results={demo[0]}", f"data={demo[0]}", fails=True)
    assert "snakemake download" in said.stderr


@pytest.mark.parametrize("config, message", [("dta=x", "Did you mean 'data'"), ("set={pooling: mean}", "'max'")])
def test_a_wrong_setting_is_refused_before_any_job(tmp_path, config, message):
    said = snakemake("demo", "--cores", 1, "--config", f"results={tmp_path}", config, fails=True)
    assert message in said.stderr and {path.name for path in tmp_path.iterdir()} <= {"lock"}


def test_nothing_runs_again(demo, tmp_path):
    for path in sorted(demo[0].rglob("*"), key=lambda path: path.parts[-3] == "saliency"):
        os.utime(path)
    fresh = ["--directory", tmp_path]  # which has no .snakemake
    assert "Nothing to be done" in snakemake("demo", "--cores", 1, *fresh, "--config", f"results={demo[0]}").stderr


def test_a_setting_reruns_only_what_follows_it(demo):
    assert dry(demo[0], "set={c: 5}") == dict.fromkeys(("svm", "report", "demo"), 1)
    assert dry(demo[0], "set={scales: {T0: 2, Tm: 1, TM: 1}}").keys() == {"svm", "report", "demo"}
    words = dry(demo[0], "set={words: 99}")
    assert words["codebook"] == 15 and not words.keys() & PIXEL_STAGES


def test_experiments_share_their_work(demo, tmp_path):
    (tmp_path / "mine.yaml").write_text(
        "extends: demo\nrecipes:\n  T0: {extends: combined, words: 200, sample: 15000, step: 4, scales: {T0: 1}}"
    )
    config = ["--config", f"results={demo[0]}", f"experiments={tmp_path / 'mine.yaml'}"]
    assert jobs(snakemake("mine", "--dry-run", *config)).keys() == {"svm", "report", "mine"}


def test_a_deleted_report_comes_back(demo):
    (demo[0] / "demo/report.html").unlink()
    assert jobs(snakemake("demo", "--cores", 1, "--config", f"results={demo[0]}")) == {"demo": 1}
    assert (demo[0] / "demo/report.html").exists()


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    return tmp_path_factory.mktemp("made-up")


def test_download_leaves_complete_sets_alone(made_up, tmp_path):
    for name in BENCHMARKS:
        make_layout(name, made_up)
    assert all(present(name, made_up) for name in BENCHMARKS)  # so no address is tried
    before = {path: path.stat().st_mtime_ns for path in made_up.rglob("*")}
    said = snakemake("download", "--cores", 1, "--config", f"data={made_up}", f"results={tmp_path}")
    assert jobs(said) == {"download": 1} and before == {path: path.stat().st_mtime_ns for path in made_up.rglob("*")}


@pytest.mark.parametrize("name", sorted(set(settings.shipped("experiment")) - {"demo"}))
def test_each_experiment_runs_on_made_up_pictures_in_its_real_layout(name, made_up, request):
    shipped, changes = load_experiment(name), ""
    if "pretrained" in name:
        request.getfixturevalue("weights")
    if not (made_up / shipped.dataset).exists():
        make_layout(shipped.dataset, made_up)
    if shipped.dataset in ("scene15", "caltech101", "msrcv2", "flowers17"):
        changes = "splits: 1\ntrain_per_class: 6\nmax_test_per_class: 2"
    (made_up / "small.yaml").write_text(f"extends: {name}\n{changes}")
    tiny = {"size": 64, "words": 32, "sample": 1500, "shard_size": 2000, "a": 2, "c": 10}
    experiment("small", results=made_up / "results", data=made_up, experiments=made_up / "small.yaml", set=tiny)
    metrics = json.loads((made_up / "results/small/metrics.json").read_text())
    assert list(metrics["recipes"]) == list(shipped.recipes) and len(metrics["verdict"]) == 1 + len(shipped.claims)
    chance = 0.5 if name == "voc2005" else 1 / len(rows(made_up / "results/small/tables/classes.csv"))
    assert metrics["balanced_accuracy"] > chance + 0.2
    printed = {row["recipe or work"]: row["published, %"] for row in rows(made_up / "results/small/tables/scores.csv")}
    assert all(float(printed[work]) == score for work, score in shipped.published.items())
