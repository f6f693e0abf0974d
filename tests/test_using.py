"""`predict`, `evaluate`, `explain` and `filter`, with the stored models."""

import json
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import psutil
import pytest
from PIL import Image

import copies
import salbow as api
from running import ROOT, SALBOW, rows, salbow
from salbow.errors import SalbowError
from salbow.explanation import draw, evidence
from salbow.model import Model
from salbow.model.learned import Learned, reach, sketch
from using import ENVIRONMENT, LINEAR, MODELS, NETWORK, SEVERAL, cap, command

LABELS = {"astronaut": "alive", "cat": "alive;homely", "cup": "homely", "helmet": "", "rocket": "rocket"}  # of SEVERAL


def put(folder, pictures):
    for path in pictures:
        (folder / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / path.parent.name)
    return folder


def evaluated(*arguments):
    return json.loads(command("evaluate", *arguments))


@pytest.fixture
def unseen(demo_pictures):
    return [path for path in demo_pictures if int(path.stem) >= 20]


def test_evaluate_leaves_out_what_was_learned_however_it_was_saved(demo_pictures, unseen, tmp_path):
    learned = demo_pictures[::24]
    with pytest.raises(SalbowError, match="learned from all 5"):
        evaluated(LINEAR, put(tmp_path / "old", learned))
    clean = evaluated(LINEAR, put(folder := tmp_path / "new", unseen))
    for path in demo_pictures[1::24]:
        Image.open(path).resize((120, 120)).save(folder / path.parent.name / "small.jpg", quality=60)
    Image.open(demo_pictures[2]).transpose(Image.Transpose.TRANSPOSE).save(folder / "astronaut/turned.webp")
    mixed = evaluated(LINEAR, put(folder, learned))
    assert (clean["pictures"], clean["left_out"]["learned"], mixed["left_out"]["learned"]) == (20, 0, 11)
    assert all(mixed[key] == clean[key] for key in ("pictures", "balanced_accuracy", "interval"))
    assert "learned from them" in mixed["notes"][0]
    assert "cannot tell" in evaluated(MODELS / "format-1-linear.h5", tmp_path / "old")["notes"][0]


@pytest.mark.parametrize("kind", ["camera", "stripes"])
def test_pictures_that_are_all_alike_are_not_taken_for_learned_ones(kind, demo_pictures):
    random, (scene, *others) = np.random.default_rng(0), map(Image.open, demo_pictures[:61])
    if kind == "camera":
        pictures = [copies.noisy(copies.visited(scene, other, 0.15, 1, random), random) for other in others]
    else:
        pictures = copies.specimens(copies.stripes, 60)
    old, new = np.split(copies.thumbnails(pictures), 2)
    learned = Learned(np.zeros((30, 16)), np.array(list(map(sketch, old))), reach(old, np.arange(30)))
    assert sum(map(learned.has_copy, new)) <= 1 and sum(map(learned.has_copy, old)) >= 28


def test_evaluate_counts_copies_once_and_accounts_for_every_file(unseen, tmp_path):
    alone = evaluated(LINEAR, put(tmp_path, few := unseen[4:12:4]))
    for path in few:
        for n in range(12):
            Image.open(path).save(tmp_path / path.parent.name / f"copy-{n}.jpg", quality=90 - n // 2)
    (tmp_path / "cat/broken.jpg").write_text("no picture")
    (tmp_path / "cat/raw.nef").write_text("no picture")
    shutil.copytree(tmp_path / "cup", tmp_path / "unlabelled")
    result = evaluated(LINEAR, tmp_path)
    assert (result["pictures"], result["groups"], result["left_out"]["unlabelled"]) == (26, 2, 13)
    assert result["interval"] == pytest.approx(alone["interval"]) and result["interval"][1] <= 1
    assert set(result["skipped"]) == {"cat/broken.jpg", "cat/raw.nef"} and "no label" in " ".join(result["notes"])
    answers = rows(command("predict", LINEAR, tmp_path))
    assert len(answers) == 41 and sum(bool(row["error"]) for row in answers) == 2


def test_several_labels_in_predict_evaluate_and_explain(unseen, tmp_path):
    *answers, absent = rows(command("predict", SEVERAL, *unseen, tmp_path / "absent.png"))
    assert absent["error"] and absent["probability_rocket"] == ""
    for row in answers:
        chances = {label: row[f"probability_{label}"] for label in ("alive", "homely", "rocket")}
        given = [label for label, chance in chances.items() if float(chance) > 0.5]
        assert (row["label"], row["probability"]) == (";".join(given), ";".join(map(chances.get, given)))
        assert row["runner_up"] not in given
    pairs = [(path, row) for path, row in zip(unseen, answers, strict=True) if LABELS[path.parent.name]]
    right = np.mean([row["label"] == LABELS[path.parent.name] for path, row in pairs])
    table = tmp_path / "table.csv"
    table.write_text("path,labels\n" + "".join(f"{path},{LABELS[path.parent.name]}\n" for path, _ in pairs))
    result = evaluated(SEVERAL, table)
    assert result["accuracy"] == right > 0.7 and len(result["accuracy_at_equal_error"]) == 3
    with pytest.raises(SalbowError, match="one label"):
        evaluated(LINEAR, table)
    said = command("explain", SEVERAL, unseen[7], "--out", tmp_path / "why.png")
    assert "alive (" in said and "homely (" in said and Image.open(tmp_path / "why.png").width == 1000


@pytest.mark.parametrize("path", [LINEAR, NETWORK], ids=["fisher", "network"])
def test_hiding_the_top_of_the_map_costs_more_than_hiding_elsewhere(path, unseen, request, monkeypatch):
    if path == NETWORK:
        request.getfixturevalue("weights")
        monkeypatch.setattr("salbow.explanation._MOST", 5)
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.faithfulness import falls

    model = Model.load(path)
    top, elsewhere = np.mean([falls(model, picture, draws=2) for picture in unseen[4:12:4]], axis=0).T
    assert (top > np.maximum(2 * elsewhere, 0.5)).all()


def test_the_evidence_lies_on_the_object_and_saliency_is_drawn_only_if_used(unseen):
    picture = np.full((160, 200, 3), 90, np.uint8)
    picture[:, 70:] = api.read_image(unseen[8])[:, 15:145]
    model = Model.load(LINEAR)
    found = evidence(model, pixels := model.coder.pixels(picture))
    assert model.classes[found.labels[0]] == "cup" and found.falls[0].argmax() % 10 >= 4
    for path, titles in ((LINEAR, ["picture", "saliency", "cup"]), (SEVERAL, ["picture", "cup"])):
        assert [axes.get_title() for axes in draw(Model.load(path), pixels, found, ["cup"]).axes] == titles


def test_explain_redraws_only_its_own_file_and_takes_any_label(unseen, tmp_path):
    classifier = api.load(LINEAR)
    classifier.model_.classes = [f"caf\udce9 花 ${n}^$" for n in range(5)]
    classifier.save(model := tmp_path / "model.h5")
    command("explain", LINEAR, unseen[0], "--out", out := tmp_path / "why.png")
    before = out.read_bytes()
    said = salbow("explain", model, unseen[4], "--out", out, errors="surrogateescape", preexec_fn=cap, env=ENVIRONMENT)
    assert said.stdout.startswith("caf\udce9 花 $1^$ (") and not said.stderr and out.read_bytes() != before
    os.mkfifo(tmp_path / "fifo.png")
    for other in (model, shutil.copy(unseen[1], tmp_path), tmp_path / "fifo.png", out):
        with pytest.raises(SalbowError, match="would overwrite"):
            command("explain", LINEAR, out, "--out", other)


def test_filter_keeps_every_pictures_files_apart_from_run_to_run(demo_pictures, tmp_path, monkeypatch):
    def filtered(path):
        monkeypatch.chdir(path.parent)
        command("filter", path.name, "--out", tmp_path)
        return rows(tmp_path / "lambda.csv")

    cat, cup = demo_pictures[24:72:24]
    theirs = shutil.copy(cat, tmp_path / "00-2-saliency.png")
    (first,) = filtered(cat)
    before = {path: path.read_bytes() for path in tmp_path.glob("*.png")}
    again, second = filtered(cup)
    assert again == first and (first["stem"], second["stem"]) == ("00", "00-3")
    assert filtered(cat) == [second, first] and len(list(tmp_path.glob("*.png"))) == 7
    assert all(path.read_bytes() == content for path, content in before.items()) and theirs in before

    picture = api.read_image(cup)
    assert float(second["lambda"]) == pytest.approx(api.estimate_lambda(picture, api.saliency_map(picture)), rel=0.1)
    assert int(first["Tm_steps"]) == int(first["TM_steps"]) // 3
    assert api.read_image(tmp_path / "00-3-TM-final.png").std() < picture.std()
    command("filter", tmp_path, "--out", tmp_path)
    assert [row["stem"] for row in rows(tmp_path / "lambda.csv")] == ["00-3", "00", "00-2-saliency"]
    (tmp_path / "lambda.csv").write_text("my,own\n")
    with pytest.raises(SalbowError, match="would overwrite"):
        filtered(cat)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits")
@pytest.mark.parametrize("event", ["kill", "interrupt"])
def test_predict_ends_cleanly_when_a_worker_is_killed_or_on_ctrl_c(event, demo_pictures):
    folder = demo_pictures[0].parents[1]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    arguments = [*SALBOW, "predict", LINEAR, *[folder] * 200, "--cores", "2"]
    with psutil.Popen(arguments, preexec_fn=cap, env=ENVIRONMENT, **options) as process:
        try:
            first = "".join(process.stdout.readline() for _ in range(21))
            workers = [child for child in process.children() if "LokyProcess" in str(child.cmdline())]
            if event == "kill":
                workers[0].kill()
            else:
                os.killpg(process.pid, signal.SIGINT)
            said = process.communicate(timeout=20)[1]
        finally:
            if process.poll() is None:
                process.kill()
    assert process.returncode and not psutil.wait_procs(workers, 5)[1]
    assert said.strip().count("\n") == 0 and ("was killed" in said) == (event == "kill"), said
    assert rows(first) == rows(command("predict", LINEAR, *demo_pictures[:20]))
