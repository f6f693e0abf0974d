"""The stored models, and quick ways to use them.

Those of format 2 were fitted to the first ten demo pictures of each class, or to some of those.
"""

import json
import os
import resource
import sys

from typer.testing import CliRunner

from running import ROOT, run
from salbow.cli import app

MODELS = ROOT / "tests/models"
LINEAR, SEVERAL, NETWORK = (MODELS / f"format-2-{name}.h5" for name in ("linear", "several", "network"))
PROGRAM = """
import json, pkgutil, sys, time
from salbow.errors import SalbowError
read = pkgutil.resolve_name(sys.argv[1])
for path in sys.argv[2:]:
    start, said = time.process_time(), "read"
    try:
        read(path)
    except SalbowError as error:
        said = str(error)
    print(json.dumps([said, time.process_time() - start]))
"""


def command(*arguments):
    """`salbow` in this process, which spares its imports. Returns the standard output."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert not result.exit_code, result.output
    return result.stdout


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


ENVIRONMENT = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": str(ROOT / "workflow")}


def capped(reader, paths):
    """What a reader says of each file: one line, within a second and in little memory."""
    printed = run([sys.executable, "-c", PROGRAM, reader, *paths], preexec_fn=cap, env=ENVIRONMENT, timeout=120)
    results = list(map(json.loads, printed.stdout.splitlines()))
    assert not printed.stderr and all("\n" not in said and len(said) < 700 and took < 1 for said, took in results)
    return [said for said, _ in results]
