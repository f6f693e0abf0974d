import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from running import ROOT, salbow, small, snakemake
from salbow.datasets.demo import demo_dataset
from salbow.errors import SalbowError
from salbow.weights import fetch_weights

signal.signal(signal.SIGINT, signal.default_int_handler)  # or commands would ignore Ctrl-C under a background shell
settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets and reference outputs."""
    folder = Path(os.environ.get("SALBOW_DATA", ROOT.parent / "shared" / "data"))
    if not (folder / "saliency").is_dir():
        pytest.skip("needs real data: set SALBOW_DATA to its folder")
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With SALBOW_NO_SKIP set, a skipped test has failed."""
    report = yield
    if report.skipped and os.environ.get("SALBOW_NO_SKIP"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The results folder of the bare command, with no data set at hand, and what the command said."""
    results = tmp_path_factory.mktemp("results")
    return results, snakemake("--cores", 2, "--config", f"results={results}", f"data={results / 'none'}")


@pytest.fixture(scope="session")
def demo_pictures(tmp_path_factory):
    return [Path(picture.path) for picture in demo_dataset(tmp_path_factory.mktemp("pictures")).pictures]


@pytest.fixture(scope="session")
def make_photos(demo_pictures):
    """Fills a folder with three classes of 16 pictures, split into train and test if asked."""

    def make(folder, labels=("cat", "cup", "rocket"), split=True, count=16):
        for label, source in zip(labels, ("cat", "cup", "rocket"), strict=False):
            for n, path in enumerate([p for p in demo_pictures if p.parent.name == source][:count]):
                place = folder / ("" if not split else "train" if n < 10 else "test") / label
                place.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, place)
        return folder

    return make


@pytest.fixture(scope="session")
def trained(make_photos, tmp_path_factory):
    """A folder with `photos`, and `run`: a small run of every stage on them."""
    folder = tmp_path_factory.mktemp("trained")
    salbow("train", make_photos(folder / "photos"), "--out", folder / "run", *small(), "--cores", 2)
    return folder


@pytest.fixture(scope="session")
def weights():
    """The folder of the pretrained network."""
    try:
        return fetch_weights()
    except SalbowError as error:
        pytest.skip(str(error))
