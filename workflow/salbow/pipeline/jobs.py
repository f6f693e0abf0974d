"""A job: one call of a stage's `run`, whose result is one artifact. Its spec file says all that it needs."""

import contextlib
import faulthandler
import functools
import importlib
import json
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Self

from salbow.files import errors_to
from salbow.pipeline.keys import module_of


class Job(NamedTuple):
    stage: str
    output: str  # <root>/<stage>/<key>/<part>.h5
    inputs: dict[str, Any]  # files by name: one, or lists and dictionaries of them
    params: dict[str, Any]
    software: dict[str, Any]
    urged: float = 0  # when it was last found wanting, since Snakemake overlooks a spec whose contents are the same

    @property
    def spec(self) -> Path:
        root, (key, file) = Path(self.output).parents[2], Path(self.output).parts[-2:]
        return (root / "specs" / key / file).with_suffix(".json")

    @property
    def shown(self) -> dict[str, Any]:
        """The parameters by their names in a recipe, without those that only say where files are."""
        hidden = ("files", "memo", "threads", "frame", "settings")
        own = {name: value for name, value in self.params.items() if name not in hidden}
        return self.params.get("frame", {}) | self.params.get("settings", {}) | own

    @classmethod
    def read(cls, spec: str | Path) -> Self:
        return cls(**json.loads(Path(spec).read_bytes()))

    def run(self) -> float:
        """Write the artifact, and return the CPU seconds that the stage took, apart from imports."""
        from salbow.pipeline import artifacts

        stage, start = _entry(self.stage), time.process_time()
        contents = stage(**self.inputs, **self.params)
        seconds = time.process_time() - start
        if contents is not None:
            parameters = self.shown | {"software": self.software}
            artifacts.write(Path(self.output), contents, parameters, seconds, files_in(self.inputs))
        return seconds


def files_in(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return list(dict.fromkeys(file for item in items for file in files_in(item)))
    return [value] if value else []


def attempt(spec: str, log: str) -> str:
    """Run a job, with all that it prints in its log. Returns what went wrong, if anything."""
    job, start = Job.read(spec), time.perf_counter()
    faulthandler.enable(2)
    try:
        with errors_to(Path(log)):
            print(f"{job.stage}: {spec}, by {sys.executable}", file=sys.stderr)
            print(f"{job.run():.2f} s of CPU, {time.perf_counter() - start:.2f} s in all", file=sys.stderr)
    except Exception as error:
        with contextlib.suppress(OSError), Path(log).open("a", errors="backslashreplace") as file:
            traceback.print_exc(file=file)
        cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
        return failure(job.stage, "; ".join([cause, *getattr(error, "__notes__", [])]), log)
    return ""


def failure(stage: str, cause: str, log: str) -> str:
    return f"The {stage} stage failed: {cause}; log: {Path(log).absolute()}"


@functools.cache
def _entry(stage: str) -> Callable[..., Any]:
    """The stage's `run`, whose annotations turn JSON back into paths and settings."""
    from pydantic import validate_call

    return validate_call(importlib.import_module(module_of(stage)).run)
