"""Which edits of the software change which artifacts' paths."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import sklearn

from running import ROOT, rows, run, salbow
from salbow import fingerprints
from salbow.errors import SalbowError
from salbow.pipeline.keys import module_of, software
from salbow.recipe import load_recipe

PLAN = """
import json
from salbow.configuration import Config
from salbow.pipeline.experiments import Trial
from salbow.pipeline.plan import Plan

Trial(plan := Plan(Config().results, 1, preview=True), "demo", Config()).publish
print(json.dumps(list(plan.jobs)))
"""
AFTER_CODES = {"histograms", "kernel", "svm", "report"}
AFTER_SAMPLES = {"sift", "codebook", "lsda", "selection", *AFTER_CODES}


def planned(folder):
    there = {"cwd": folder, "env": os.environ | {"PYTHONPATH": f"{folder}/workflow"}}
    return set(json.loads(run([sys.executable, "-c", PLAN], **there).stdout))


def test_an_edit_rekeys_the_stages_that_run_that_code_and_what_follows(tmp_path):
    for name in ("workflow", "config"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for file, edit, expected in (
        ("vision/diffusion.py", lambda text: text.replace('"""', '"""Reworded. ', 1) + "# A comment.\n", set()),
        ("vision/diffusion.py", "", {"diffusion", *AFTER_SAMPLES}),
        ("vision/sift.py", "", AFTER_SAMPLES),
        ("vision/network.py", "", set()),
        ("datasets/rows.py", "", {"lsda", "selection", *AFTER_CODES}),
        ("report/templates/base.html", "", {"report"}),
    ):
        before, path = planned(tmp_path), tmp_path / "workflow/salbow" / file
        path.write_text(edit(path.read_text()) if edit else path.read_text() + "EDITED = 1\n")
        assert {Path(job).parts[-3] for job in planned(tmp_path) - before} == expected, file


def test_the_libraries_that_compute_are_in_the_keys():
    assert {"numba", "llvmlite", "numpy", "opencv-contrib-python-headless"} <= software(module_of("histograms")).keys()
    assert {"pillow", "tifffile", "imagecodecs"} <= software(module_of("pictures")).keys()
    assert software(module_of("svm"))["scikit-learn"] == sklearn.__version__


def test_the_rules_environment_has_those_libraries_at_the_tested_versions():
    pins = set(re.findall(r"\S+==\S+", (ROOT / "envs/stages.yaml").read_text()))
    assert pins <= set((ROOT / "envs/constraints.txt").read_text().split())
    for module in (*map(module_of, ("pictures", "histograms", "svm", "report")), "salbow.vision.network"):
        assert {name.replace("_", "-") for name in software(module)} - {"code"} <= {p.split("==")[0] for p in pins}


def test_a_module_is_hashed_with_its_neighbours(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "mine_a.py").write_text("import numpy\ntry:\n    from mine_b import X\nfinally:\n    pass")
    (tmp_path / "mine_b.py").write_text("X = 1")
    before, libraries = fingerprints.code_key("mine_a")
    (tmp_path / "mine_b.py").write_text("X = 2")
    assert libraries == {"numpy"} and fingerprints.code_key("mine_a")[0] != before


def test_the_manuals_descriptor_trains_and_its_code_is_in_the_key_and_the_model(trained, tmp_path):
    manual = (ROOT / "docs/recipes.md").read_text().partition("## A descriptor of your own")[2]
    code, recipe = (re.search(rf"```{kind}\n(.*?)```", manual, re.DOTALL)[1] for kind in ("python", "yaml"))
    assert len(code.splitlines()) <= 20
    (tmp_path / "texture.py").write_text(code)
    (tmp_path / "texture.yaml").write_text(recipe)
    there = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": os.pathsep.join([".", *sys.path])}}
    command = ["train", trained / "photos", "--out", "run", "--recipe", "texture.yaml"]
    salbow(*command, **there)
    assert json.loads((tmp_path / "run/metrics.json").read_text())["balanced_accuracy"] > 0.5
    answers = rows(salbow("predict", "run/model.h5", trained / "photos/test", **there).stdout)
    assert [row["label"] for row in answers] == [row["predicted"] for row in rows(tmp_path / "run/predictions.csv")]

    (tmp_path / "texture.py").write_text(code + "EDITED = 1\n")
    assert "has changed" in salbow("predict", "run/model.h5", trained / "photos/test", fails=True, **there).stderr
    assert "PYTHONPATH" in salbow("predict", tmp_path / "run/model.h5", trained / "photos", fails=True).stderr
    salbow(*command, **there)
    assert [len(list(tmp_path.glob(f"run/artifacts/{stage}/*"))) for stage in ("pictures", "histograms")] == [1, 2]


@pytest.mark.parametrize("name, message", [("sfit", "one of: sift"), ("this:s", "no salbow.Descriptor")])
def test_a_wrong_descriptor_is_named_and_nothing_is_run(name, message):
    with pytest.raises(SalbowError, match=message):
        load_recipe("dense", {"descriptors": name})
    assert "this" not in sys.modules
