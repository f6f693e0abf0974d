import os
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parents[1]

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
