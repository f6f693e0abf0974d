"""Running jobs in warm processes. A new one spends a second on imports, which is more than most jobs take."""

import atexit
import contextlib
import functools
import importlib
import os
import shutil
import socketserver
import tempfile
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from graphlib import TopologicalSorter
from pathlib import Path
from typing import TypeVar

from salbow.cores import submit
from salbow.errors import SalbowError
from salbow.pipeline import jobs
from salbow.pipeline.keys import module_of
from salbow.pipeline.plan import Pending, Plan

Planned = TypeVar("Planned")


@functools.cache
def warm_up(cores: int) -> None:
    """Have the workers do their imports while the plan is made. Every run ends in fits and one report."""
    for n in range(cores):
        submit(cores, _load, ["svm", "model"] if n else ["svm", "report"])


@functools.cache
def serve(cores: int) -> None:
    """Take the jobs of this process's rules, at a socket that only this user can reach."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            spec, log = os.fsdecode(self.rfile.read()).split("\0")
            with contextlib.suppress(BrokenPipeError):
                self.wfile.write(
                    os.fsencode(_outcome(submit(cores, _attempt, spec, log, Path.cwd()), spec, log) or "done")
                )

    folder = tempfile.mkdtemp(prefix="salbow-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with contextlib.suppress(AttributeError, OSError):  # without such sockets, each job starts its own process
        server = socketserver.ThreadingUnixStreamServer(f"{folder}/jobs", Handler, bind_and_activate=False)
        server.daemon_threads, server.request_queue_size = True, 1024
        server.server_bind()
        server.server_activate()
        threading.Thread(target=server.serve_forever, args=(3600,), daemon=True).start()
        os.environ["SALBOW_WORKERS"] = f"{folder}/jobs"
        warm_up(cores)


def carry_out(plan: Plan, planning: Callable[[], Planned]) -> Planned:
    """Run a plan without Snakemake, through its checkpoints, and return what `planning` returns."""
    while True:
        with contextlib.suppress(Pending):
            planned = planning()
            run(plan, plan.jobs)
            return planned
        run(plan, plan.jobs)


def run(plan: Plan, outputs: Iterable[str]) -> None:
    plan.save()
    todo = {path: plan.jobs[path] for path in outputs if path in plan.jobs and not Path(path).exists()}
    order = TopologicalSorter({path: todo.keys() & jobs.files_in(job.inputs) for path, job in todo.items()})
    order.prepare()
    running: dict[Future[str], tuple[str, str, str]] = {}
    try:
        while order.is_active():
            for path in order.get_ready():
                files = str(todo[path].spec), str(todo[path].spec.with_suffix(".log"))
                running[submit(plan.cores, _attempt, *files, Path.cwd())] = (path, *files)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                path, spec, log = running.pop(future)
                if failure := _outcome(future, spec, log):
                    raise SalbowError(failure.rpartition("; log: ")[0])  # which goes with the temporary folder
                order.done(path)
    finally:
        wait([future for future in running if not future.cancel()])


def _outcome(future: "Future[str]", spec: str, log: str) -> str:
    try:
        return future.result()
    except BrokenExecutor:
        return jobs.failure(jobs.Job.read(spec).stage, "a process ended, perhaps for lack of memory", log)


def _attempt(spec: str, log: str, folder: Path) -> str:
    os.chdir(folder)
    return jobs.attempt(spec, log)


def _load(stages: list[str]) -> None:
    for module in ("scipy.linalg", *map(module_of, stages)):
        importlib.import_module(module)
