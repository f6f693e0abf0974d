import os
import subprocess
import sys
import time

import pytest

from running import ROOT, rows, run, salbow

pytestmark = pytest.mark.skipif(
    not os.environ.get("SALBOW_TEST_SLURM"), reason="needs a Slurm to submit to, and SALBOW_TEST_SLURM=1"
)


def test_the_demo_survives_a_killed_job_and_gives_the_local_predictions(demo, tmp_path):
    command = [sys.executable, "-m", "snakemake", "demo", "--profile", ROOT / "profiles/slurm", "--snakefile"]
    command += [ROOT / "Snakefile"]
    with (tmp_path / "said.txt").open("w") as said:
        process = subprocess.Popen(command, cwd=tmp_path, stdout=said, stderr=said)
    try:
        ours = []
        while not ours and process.poll() is None:
            running = run(["squeue", "--noheader", "--states=RUNNING", "--format=%i %Z"]).stdout.splitlines()
            ours = [line.split()[0] for line in running if line.endswith(str(tmp_path))]
            time.sleep(0.1)
        run(["scancel", "--full", "--signal=KILL", *ours[:1]])
        assert process.wait(900) == 0, (tmp_path / "said.txt").read_text()[-3000:]
    finally:
        process.kill()
    assert "Trying to restart job" in (tmp_path / "said.txt").read_text()
    assert rows(tmp_path / "results/demo/predictions.csv") == rows(demo[0] / "demo/predictions.csv")


def test_train_submits_to_slurm(trained, tmp_path):
    options = ["--recipe", "dense", "--set", "words=50"]
    salbow("train", trained / "photos", "--out", tmp_path / "here", *options)
    salbow("train", trained / "photos", "--out", tmp_path / "there", *options, "--profile", "slurm", timeout=900)
    assert "SLURM jobid" in (tmp_path / "there/artifacts/snakemake.log").read_text()
    assert rows(tmp_path / "there/predictions.csv") == rows(tmp_path / "here/predictions.csv")
