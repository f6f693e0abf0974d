"""Jobs, each at a path that says what it is made from. Asking twice for the same job gives the same artifact."""

import contextlib
import json
import os
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

from salbow import hdf5
from salbow.datasets.shards import Files, reshard
from salbow.descriptors import home
from salbow.files import write_whole
from salbow.fingerprints import PARSED, digest, fingerprint
from salbow.pipeline.jobs import Job, files_in
from salbow.pipeline.keys import PROGRESS, STAGES, module_of, software


class Pending(Exception):
    """Planning can go on once this checkpoint's job has run."""

    def __init__(self, job: Job) -> None:
        self.job = job


class Shard(NamedTuple):
    """Distinct pictures that go through the stages together, in the order of their digests."""

    digests: tuple[str, ...]
    pictures: str  # their artifact


class Plan:
    def __init__(
        self, root: Path, cores: int, *, preview: bool = False, forced: bool = False, environment: str = ""
    ) -> None:
        """A `preview` writes nothing, and guesses what checkpoints find. With `forced`, files are decoded again."""
        self.root, self.cores, self.preview, self._forced, self.environment = root, cores, preview, forced, environment
        self.jobs: dict[str, Job] = {}  # by output, each after its inputs
        self.urgent: set[str] = set()  # the outputs of jobs that must run, even if all that follows them is there
        self.damaged: set[str] = set()
        self._lists: dict[str, bytes] = {}
        self._saved, self._unfinished = set[str](), set[str]()
        self._parsed = root / "memos" / f"code-{sys.implementation.cache_tag}.json"
        with contextlib.suppress(OSError, ValueError):
            self._unfinished = {
                Path(p).stem for p in json.loads((root / PROGRESS).read_bytes()) if not Path(p).exists()
            }
            PARSED.update(json.loads(self._parsed.read_bytes()))

    def add(
        self,
        stage: str,
        inputs: dict[str, Any],
        part: str = "",
        unkeyed: dict[str, Any] | None = None,
        /,
        **params: Any,
    ) -> str:
        """The key hashes the software, the parameters, and the keys of the inputs, but not how those are sharded."""
        names = getattr(params.get("settings"), "descriptors", ())
        uses = software(module_of(stage), self.environment) | {n: software(home(n), self.environment) for n in names}
        inputs = {name: files for name, files in inputs.items() if files}
        params = json.loads(json.dumps(params, default=dict))
        key = fingerprint(json.dumps([stage, uses, params, self._keys(inputs)]))
        output = str(self.root / stage / key / f"{part or stage}.h5")
        if output not in self.jobs:
            self.jobs[output] = Job(stage, output, inputs, params | (unkeyed or {}), uses)
            self.whole(output)
        return output

    def listed(self, value: Any) -> str:
        """An input that the plan itself provides: a list of pictures, as JSON at a path that hashes it."""
        text = json.dumps(value)
        self._lists[path := str(self.root / "lists" / fingerprint(text) / "list.json")] = text.encode()
        return path

    def whole(self, path: str) -> bool:
        """A truncated artifact is removed, and made again."""
        if (there := Path(path).exists()) and hdf5.is_truncated(Path(path)):
            self.remake(path)
            return False
        return there

    def remake(self, path: str) -> None:
        self.damaged.add(path)
        if not self.preview:
            Path(path).unlink(missing_ok=True)

    def wait_for(self, path: str) -> bool:
        """Whether a checkpoint's artifact can be read. Only a preview goes on without it."""
        if not (self.preview and path in self.damaged) and self.whole(path):
            return True
        self.urgent.add(path)
        if self.preview:
            return False
        raise Pending(self.jobs[path])

    def shards(self, files: Files, size: int, limit: int) -> list[Shard]:
        """A picture that has gone may be what the last run failed on, so only a finished shard may keep it."""

        def add(some: Files) -> str:
            return self.add("pictures", {}, fingerprint(*some), {"files": some}, size=size)

        def may_keep(some: Files) -> bool:
            path = Path(empty.output).with_stem(fingerprint(*some))
            return not self._forced and path.stem not in self._unfinished and self.whole(str(path))

        empty = self.jobs.pop(add({}))
        old = {job.spec: job.params["files"] for job in self.jobs.values() if job.spec.parent == empty.spec.parent}
        for spec in sorted(empty.spec.parent.glob("*.json")):
            with contextlib.suppress(ValueError):
                old.setdefault(spec, Job.read(spec).params["files"])
        return [Shard(tuple(some), add(some)) for some in reshard(old.values(), may_keep, files, limit, self.cores)]

    def needs(self, *outputs: str) -> list[str]:
        """The outputs, and every file that they are made from."""
        found, waiting = set[str](), list(outputs)
        while waiting:
            if (path := waiting.pop()) not in found:
                found.add(path)
                waiting += files_in(self.jobs[path].inputs) if path in self.jobs else []
        return sorted(found)

    def save(self) -> None:
        """Write the lists, the specs, and what is left to do. An urgent spec is new, which is what tells Snakemake."""
        for path in (self._lists.keys() | self.jobs.keys()) - self._saved:
            if job := self.jobs.get(path):
                job = job._replace(urged=time.time()) if path in self.urgent else job
            file, content = (job.spec, json.dumps(job._asdict()).encode()) if job else (Path(path), self._lists[path])
            if not file.exists() or file.read_bytes() != content:
                write_whole(file, content)
            self._saved.add(path)
        sizes = {Path(path).stem: len(job.params["files"]) for path, job in self.jobs.items() if "files" in job.params}
        todo = [Path(path) for path, job in self.jobs.items() if job.stage in STAGES and not Path(path).exists()]
        write_whole(self.root / PROGRESS, json.dumps({str(path): sizes.get(path.stem, 20) for path in todo}).encode())
        write_whole(self._parsed, json.dumps(PARSED).encode())

    def _keys(self, inputs: Any) -> Any:
        """A planned file's key is the name of its folder, so the shards of one stage count once.

        What was "tried" only saves time, and some shards lack it.
        """
        if isinstance(inputs, dict):
            return {name: self._keys(value) for name, value in inputs.items() if name != "tried"}
        if isinstance(inputs, list):
            keys = list(map(self._keys, inputs))
            return keys[0] if keys and keys.count(keys[0]) == len(keys) else keys
        if inputs in self.jobs or inputs in self._lists:
            return inputs.rsplit(os.sep, 2)[1]
        return inputs and digest(Path(inputs).read_bytes())
