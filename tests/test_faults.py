import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import h5py
import pytest

from running import SALBOW, artifacts, rows, run, salbow, small


def command(trained, out, **changes):
    return ["train", trained / "photos", "--out", out, *small(**changes)]


def start(arguments):
    return subprocess.Popen([*SALBOW, *arguments], stdout=subprocess.DEVNULL, start_new_session=True)


def wait_for(condition, process):
    deadline = time.monotonic() + 120
    while not condition() and process.poll() is None:
        assert time.monotonic() < deadline
        time.sleep(0.005)


def finishes_alike(trained, out):
    done = artifacts(out / "artifacts")
    salbow(*command(trained, out))
    assert rows(out / "predictions.csv") == rows(trained / "run/predictions.csv")
    assert done <= artifacts(out / "artifacts"), "finished work was repeated"


def test_twenty_kills(trained, tmp_path):
    chance, done = random.Random(0), set()
    for kill in range(20):
        process, wanted = start(command(trained, tmp_path)), len(done) + chance.randint(1, 3)
        if kill % 4:
            wait_for(lambda: len(artifacts(tmp_path / "artifacts")) >= wanted, process)  # noqa: B023
        time.sleep(chance.uniform(0, 0.02 if kill % 4 else 1))
        assert process.poll() is None
        (os.killpg if kill % 2 else os.kill)(process.pid, signal.SIGKILL)
        process.wait()
        before, done = done, artifacts(tmp_path / "artifacts")
        assert before <= done
    finishes_alike(trained, tmp_path)


def test_a_second_run_is_refused_and_ctrl_c_loses_nothing(trained, tmp_path):
    process = start(command(trained, tmp_path))
    wait_for(lambda: artifacts(tmp_path / "artifacts"), process)
    os.killpg(process.pid, signal.SIGSTOP)
    try:
        assert "Another salbow run" in salbow(*command(trained, tmp_path), fails=True).stderr
    finally:
        os.killpg(process.pid, signal.SIGCONT)
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(30) and not (tmp_path / "model.h5").exists()
    finishes_alike(trained, tmp_path)


def test_a_full_disk_leaves_the_previous_model_whole(trained, tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "small", tmp_path], capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        shutil.copytree(trained / "run", tmp_path, dirs_exist_ok=True)
        model = (tmp_path / "model.h5").read_bytes()
        run(["mount", "-o", f"remount,size={shutil.disk_usage(tmp_path).used + 700_000}", tmp_path])
        assert "No space left" in salbow(*command(trained, tmp_path, size=96), fails=True).stderr
        assert (tmp_path / "model.h5").read_bytes() == model
        run(["mount", "-o", "remount,size=200m", tmp_path])
        salbow(*command(trained, tmp_path, size=96))
        assert (tmp_path / "model.h5").read_bytes() != model
        salbow(*command(trained, tmp_path))
        assert (tmp_path / "model.h5").read_bytes() == model
    finally:
        run(["umount", "--lazy", tmp_path])


def test_one_run_rebuilds_any_number_of_truncated_artifacts(trained, tmp_path):
    shutil.copytree(trained / "run", tmp_path, dirs_exist_ok=True)
    for every, changes in ((1, {}), (3, {"c": 5})):
        damaged = [
            path
            for path in sorted(tmp_path.glob("artifacts/*/*/*.h5"))
            if not changes or "kernel" in path.parts or "sift" in path.parts
        ][::every]
        for n, path in enumerate(damaged):
            os.truncate(path, n % 2 * (path.stat().st_size - 100))
        salbow(*command(trained, tmp_path, **changes))
        assert all(h5py.is_hdf5(path) and h5py.File(path).attrs for path in damaged)
        assert not changes or {row["C"] for row in rows(tmp_path / "tables/settings.csv")} == {"5"}
        assert changes or rows(tmp_path / "predictions.csv") == rows(trained / "run/predictions.csv")


def test_folders_swapped_during_a_run_give_the_run_that_began(trained, tmp_path):
    photos = shutil.copytree(trained / "photos", tmp_path / "photos")
    process = subprocess.Popen([*SALBOW, *command(tmp_path, tmp_path / "run")], stdout=subprocess.PIPE)
    process.stdout.readline()  # the survey is over
    for old, new in (("cat", "spare"), ("cup", "cat"), ("spare", "cup")):
        (photos / "train" / old).rename(photos / "train" / new)
    process.communicate()
    assert (tmp_path / "run/model.h5").read_bytes() == (trained / "run/model.h5").read_bytes()


def test_a_failure_names_the_stage_the_picture_and_the_log(trained, tmp_path):
    (tmp_path / "wrong.py").write_text("import salbow\nWRONG = salbow.Descriptor(3, lambda level: level.corners)")
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    options = ["--recipe", "dense", "--set", "descriptors=wrong:WRONG"]
    said = salbow("train", trained / "photos", "--out", tmp_path / "run", *options, fails=True, env=env).stderr
    assert re.fullmatch(r"Error: The sift stage failed: .*'wrong:WRONG'.*; picture: .*\.png; log: .*\n", said)
    assert "Traceback" in Path(said.rpartition("log: ")[2].strip()).read_text()
