import os
import sys

import pytest

from running import ROOT, rows, run


@pytest.mark.parametrize("how", ["wheel", "git"])
def test_an_install_trains_outside_any_checkout_and_writes_nothing_into_itself(how, trained, tmp_path):
    pip, site = [sys.executable, "-m", "pip"], tmp_path / "site"
    alone = ["--no-deps", "--no-build-isolation", "--no-index"]
    if how == "wheel":
        run([*pip, "wheel", *alone, "--wheel-dir", tmp_path, ROOT])
    elif not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    source = next(tmp_path.glob("*.whl")) if how == "wheel" else f"git+{ROOT.as_uri()}"
    run([*pip, "install", *alone, "--target", site, source])
    run(["chmod", "-R", "a-w", site])
    there = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    before = set(site.rglob("*"))
    try:
        home = run([sys.executable, "-c", "from salbow.settings import HOME; print(HOME)"], **there).stdout
        assert home.startswith(str(site))
        run([site / "bin/salbow", "train", trained / "photos", "--out", "run", "--recipe", "dense"], **there)
        assert len(rows(tmp_path / "run/predictions.csv")) == 18
        assert set(site.rglob("*")) == before
    finally:
        run(["chmod", "-R", "u+w", site])
