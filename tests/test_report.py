import io
import itertools
import json
import os
import re
import shutil

import numpy as np
import pytest
from PIL import Image

from running import rows, run, salbow, train
from salbow.datasets.dataset import Dataset, Picture
from salbow.experiment import Claim, Experiment
from salbow.recipe import Recipe
from salbow.report import mistakes, plots
from salbow.report.comparison import verdict
from salbow.report.results import Outcome, Result
from salbow.spreadsheet import write_rows

LABELS = ("<b>$(touch x){a}", "=1+1", "é 花")
PROBE = """<script>onload = () => document.body.append("PROBE" + JSON.stringify({
    images: [...document.images].map(image => image.naturalWidth), bold: document.querySelectorAll("b").length,
    fetched: performance.getEntriesByType("resource").length, wide: document.body.scrollWidth > innerWidth,
    cells: [...document.querySelectorAll("td")].map(cell => escape(cell.innerText))}) + "END")</script>"""


@pytest.fixture(scope="module")
def awkward(make_photos, tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    photos, out = make_photos(folder / "<b>{a} $(x)", LABELS), folder / "{a} $(touch x) 'run'"
    shutil.copy(photos / "train/=1+1/00.png", photos / "test/é 花/<b>{b}.png")
    salbow("train", photos, "--out", out, "--recipe", "fast", "--set", "words=8", cwd=folder)
    return out


def browse(page, tmp_path):
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs a browser: apt-get install chromium")
    (tmp_path / "page.html").write_text(page.read_text("utf-8") + PROBE, "utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync dump-dom window-size=1000,800" + " no-sandbox" * (os.geteuid() == 0)
    command = [browser, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path / 'profile'}"]
    shown = run([*command, f"--screenshot={tmp_path / 'shot.png'}", (tmp_path / "page.html").as_uri()], timeout=120)
    assert np.asarray(Image.open(tmp_path / "shot.png")).std() > 10
    return json.loads(re.findall("PROBE({.*})END", shown.stdout)[-1])


def test_the_demos_report_shows_in_a_browser(demo, tmp_path):
    seen = browse(demo[0] / "demo/report.html", tmp_path)
    assert len(seen["images"]) > 30 and all(seen["images"]) and not seen["fetched"] and not seen["wide"]


def test_names_stay_text_in_a_browser(awkward, tmp_path):
    seen = browse(awkward / "report.html", tmp_path)
    assert not seen["bold"] and {"%3Cb%3E%24%28touch%20x%29%7Ba%7D", "%3D1+1", "%E9%20%u82B1"} <= set(seen["cells"])


def test_names_stay_text_in_the_shell_and_in_a_spreadsheet(awkward):
    assert not list(awkward.parent.rglob("x"))
    assert {row["label"] for row in rows(awkward / "predictions.csv")} == {LABELS[0], "'=1+1", LABELS[2]}
    write_rows(file := io.StringIO(), [["-1", "+2.5e3", "-1+1", "@a", " =b", "\tc", "a-b"]])
    assert file.getvalue() == "-1,+2.5e3,'-1+1,'@a,' =b,'\tc,a-b\n"


def test_a_copy_across_the_split_is_shown(awkward):
    assert {row["role"] for row in rows(awkward / "tables/crossing.csv")} == {"train", "test"}
    assert "=1+1, taken for" not in (page := (awkward / "report.html").read_text("utf-8"))
    assert "&lt;b&gt;{b}.png\né 花, taken for =1+1" in page


def test_the_verdict_says_whether_each_claim_held():
    pictures = [Picture("", "", (str(n % 2),), ("test",), digest=str(n)) for n in range(200)]
    truth = (target := Dataset(pictures).target(pictures)).truth

    def wrong_on(count):
        scores = 1.0 * np.where(np.arange(200)[:, None] < count, ~truth, truth)
        return Result([Outcome(pictures, target, scores)])

    results = {"good": wrong_on(20), "close": wrong_on(22), "poor": wrong_on(60)}
    pairs = (("good", "poor"), ("good", "close"), ("poor", "good"))
    claims = [Claim(says="It wins", better=better, than=than) for better, than in pairs]
    experiment = Experiment(title="", dataset="demo", recipes=dict.fromkeys(results, Recipe()), claims=claims)
    headline, held, unshown, reverse = verdict(experiment, results)
    assert "90.0 % (95 % interval 85.1 to 93.4)" in headline and "largest class gets 50.0 %" in headline
    assert held == "It wins: held (+20.0 points; +14.5 to +25.5)."
    assert "not shown (+1.0" in unshown and "did not hold" in reverse


def test_a_large_confusion_plot_names_the_classes_with_the_mistakes(monkeypatch):
    pictures = [Picture("", str(n), (f"class {n:02}",), ("test",), digest=str(n)) for n in range(70)]
    target, drawn = (dataset := Dataset(pictures)).target(pictures), []
    scores = 1.0 * target.truth[[*range(69), 3]]
    monkeypatch.setattr(plots, "_svg", lambda figure: drawn.append(figure.axes[0]) or "")
    list(itertools.islice(mistakes.sections(dataset, Result([Outcome(pictures, target, scores)]), None), 2))
    (axes,) = drawn
    names, shares = [label.get_text() for label in axes.get_yticklabels()], axes.images[0].get_array()
    assert names == [label.get_text() for label in axes.get_xticklabels()] and len(names) == 60
    assert shares[names.index("class 69"), names.index("class 03")] == 100


def test_with_several_labels_each_has_a_threshold_and_a_probability(make_photos, tmp_path):
    paths = sorted(make_photos(tmp_path / "photos", split=False, count=10).glob("*/*"))
    lines = [f"{path},{path.parent.name}{';made' * (path.parent.name != 'cat')}" for path in paths]
    (tmp_path / "t.csv").write_text("\n".join(["path,labels", *lines]))
    train(tmp_path / "t.csv", tmp_path / "run", recipe="fast", set={"size": 96})
    table, answers = rows(tmp_path / "run/tables/classes.csv"), rows(tmp_path / "run/predictions.csv")
    assert [row["class"] for row in table] == ["cat", "cup", "made", "rocket"]
    assert all(0 < float(row["threshold"]) < 1 and float(row["recall, %"]) > 60 for row in table)
    assert all(("made" in row["predicted"]) == (float(row["probability_made"]) > 0.5) for row in answers)
