import os
import random
import shutil
import signal
import subprocess
import time

import pytest

from running import SALBOW, artifacts, rows, run, salbow, small, stages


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


def test_a_truncated_artifact_is_named_and_then_rebuilt(trained, tmp_path):
    shutil.copytree(trained / "run", tmp_path, dirs_exist_ok=True)
    damaged = next(tmp_path.glob("artifacts/kernel/*/*.h5"))
    os.truncate(damaged, damaged.stat().st_size - 100)
    said = salbow(*command(trained, tmp_path, c=5), fails=True).stderr
    assert damaged.name in said and "Run the same command" in said
    before = artifacts(tmp_path / "artifacts")
    salbow(*command(trained, tmp_path, c=5))
    assert stages(artifacts(tmp_path / "artifacts") - before)["kernel"] == 1


def test_a_failure_names_the_stage_the_picture_and_the_log(trained, tmp_path):
    shutil.copytree(trained / "photos", tmp_path / "photos")
    process = subprocess.Popen([*SALBOW, *command(tmp_path, tmp_path / "run")], stdout=-1, stderr=-1, text=True)
    process.stdout.readline()  # the survey is over
    (tmp_path / "photos/train/cup/03.png").unlink()
    said = process.communicate()[1]
    assert process.returncode and " stage failed" in said and "train/cup/03.png" in said
    with open(said.rpartition("log: ")[2].strip()) as log:  # noqa: PTH123
        assert "Traceback" in log.read()
