"""A job: one call of a stage's `run`, whose result is one artifact."""

import importlib
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from salbow.pipeline.keys import module_of


class Job(NamedTuple):
    stage: str
    output: Path  # <root>/<stage>/<key>/<part>.h5
    arguments: dict[str, Any]  # each Path among them is an earlier job's output
    parameters: str  # the arguments as JSON, or the start of that

    @property
    def inputs(self) -> list[Path]:
        return list(dict.fromkeys(_paths(self.arguments)))

    def run(self) -> float:
        """Write the artifact, and return the CPU seconds that the stage took, apart from imports."""
        from salbow import hdf5
        from salbow.pipeline.artifacts import FORMAT

        stage = importlib.import_module(module_of(self.stage))
        start = time.thread_time()
        contents = stage.run(**self.arguments, **({"folder": self.output.parent} if self.stage == "report" else {}))
        seconds = time.thread_time() - start
        hdf5.write(self.output, contents, {"format": FORMAT, "parameters": self.parameters, "seconds": seconds})
        return seconds


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths(item)
