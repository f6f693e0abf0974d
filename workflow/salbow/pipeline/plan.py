"""Jobs, each at a path that says what it is made from. Asking twice for the same job gives the same artifact."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from salbow import hdf5
from salbow.descriptors import home
from salbow.files import write_whole
from salbow.fingerprints import PARSED, digest, fingerprint
from salbow.pipeline.jobs import Job, files_in
from salbow.pipeline.keys import STAGES, module_of, software

_EFFORT = {"saliency": 8, "diffusion": 20, "sift": 4, "histograms": 30}  # for a picture, beside decoding it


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
        """A `preview` writes nothing, and guesses what checkpoints will find. With `forced`, any job may run again."""
        self.root, self.cores, self.preview, self.forced, self.environment = root, cores, preview, forced, environment
        self.jobs: dict[str, Job] = {}  # by output, each after its inputs
        self.urgent: set[str] = set()  # the outputs of jobs that must run, even if all that follows them is there
        self._lists: dict[str, bytes] = {}
        self._saved: set[str] = set()
        self._parsed = root / "memos" / f"code-{sys.implementation.cache_tag}.json"
        with contextlib.suppress(OSError, ValueError):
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
        """HDF5 records its own length, so a truncated artifact cannot be opened. It is removed, and made again."""
        if not Path(path).exists():
            return False
        try:
            hdf5.open_file(Path(path)).close()
        except OSError as error:
            if error.errno:
                raise
            self.remake(path)
            return False
        return True

    def remake(self, path: str) -> None:
        self.urgent.add(path)
        if not self.preview:
            Path(path).unlink(missing_ok=True)

    def wait_for(self, path: str) -> bool:
        """Whether a checkpoint's artifact can be read. Only a preview goes on without it."""
        if not (self.preview and path in self.urgent) and self.whole(path):
            return True
        self.urgent.add(path)
        if self.preview:
            return False
        raise Pending(self.jobs[path])

    def shards(self, files: dict[str, str], size: int, limit: int) -> list[Shard]:
        """The shards of earlier runs, and new ones of at most `limit` for the other pictures, in the order of `files`.

        An old shard may hold pictures that have gone. It is kept while a quarter of it is wanted.
        """

        def shard(some: dict[str, str]) -> Shard:
            some = {digest: files.get(digest, file) for digest, file in sorted(some.items())}
            return Shard(tuple(some), self.add("pictures", {}, fingerprint(*some), {"files": some}, size=size))

        empty = self.jobs.pop(shard({}).pictures)
        left, shards = dict(files), []
        for job in sorted(self._like(empty), key=lambda job: -len(files.keys() & job.params["files"])):
            had = job.params["files"]
            wanted = sum(digest in left for digest in had)
            if wanted == len(had) or (4 * wanted >= len(had) and not self.forced and self.whole(job.output)):
                shards.append(shard(had))
                for name in had:
                    left.pop(name, None)
        count, rest = -(-len(left) // limit), list(left.items())
        count = max(count, min(count + -count % self.cores, len(rest) // 8))  # so that all cores end together
        return shards + [shard(dict(rest[n * len(rest) // count : (n + 1) * len(rest) // count])) for n in range(count)]

    def needs(self, *outputs: str) -> list[str]:
        """The outputs, and every file that they are made from."""
        found, waiting = set[str](), list(outputs)
        while waiting:
            if (path := waiting.pop()) not in found:
                found.add(path)
                waiting += files_in(self.jobs[path].inputs) if path in self.jobs else []
        return sorted(found)

    def work(self) -> dict[str, int]:
        """Each missing artifact, with a rough measure of its work."""
        sizes = {path: len(job.params["files"]) for path, job in self.jobs.items() if job.stage == "pictures"}
        return {
            path: sizes.get(str(job.inputs.get("pictures", path)), 20) * _EFFORT.get(job.stage, 1)
            for path, job in self.jobs.items()
            if job.stage in STAGES and not Path(path).exists()
        }

    def save(self) -> None:
        """Write the lists and the specs. An urgent job's is written afresh, which is what tells Snakemake."""
        write_whole(self._parsed, json.dumps(PARSED).encode())
        for path in (self._lists.keys() | self.jobs.keys()) - self._saved:
            job = self.jobs.get(path)
            file, content = (job.spec, json.dumps(job._asdict()).encode()) if job else (Path(path), self._lists[path])
            if path in self.urgent or not file.exists() or file.read_bytes() != content:
                write_whole(file, content)
            self._saved.add(path)

    def _like(self, job: Job) -> Iterator[Job]:
        """The jobs with this one's key, of this plan and of earlier ones."""
        planned = {other.spec: other for other in self.jobs.values() if other.stage == job.stage}
        for spec in sorted({*job.spec.parent.glob("*.json"), *(s for s in planned if s.parent == job.spec.parent)}):
            with contextlib.suppress(ValueError):
                found = planned.get(spec) or Job.read(spec)
                yield found._replace(output=str(Path(job.output).with_stem(spec.stem)))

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
