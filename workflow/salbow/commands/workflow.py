"""Snakemake in a child process, with a progress bar in place of its log."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Self

from salbow.errors import SalbowError
from salbow.settings import HOME

if TYPE_CHECKING:
    from salbow.pipeline.jobs import Job
    from salbow.pipeline.runs import Run

ARTIFACTS = Path("artifacts")


class Snakemake:
    """The child does its imports at once, and starts work when `finish` says that the plan is written."""

    def __init__(self, out: Path, cores: int, profile: str | None) -> None:
        self.out, self.log = out, out / ARTIFACTS / "snakemake.log"
        arguments = [
            "train",
            "--snakefile",
            HOME / "workflow" / "Snakefile",
            "--cores",
            "all" if profile else cores,
        ]
        arguments += ["--workflow-profile", HOME / "profiles" / "default"]
        if profile:
            places = (Path(profile).absolute(), HOME / "profiles" / profile)
            arguments += ["--profile", next((place for place in places if place.is_dir()), profile)]
        arguments += ["--config", f"results={ARTIFACTS}", "planned=true"]
        command = [sys.executable, "-P", "-m", __name__, str(0 if profile else cores), *map(str, arguments)]
        with self.log.open("w") as log:
            self.child = subprocess.Popen(command, cwd=out, stdin=subprocess.PIPE, stdout=log, stderr=log)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        assert self.child.stdin
        self.child.stdin.close()
        self.child.wait()

    def finish(self, run: "Run") -> None:
        assert self.child.stdin
        waiting = {self.out / path: job for path, job in run.plan.jobs.items() if not (self.out / path).exists()}
        if not waiting:
            return
        os.write(self.child.stdin.fileno(), b"\n")
        self._watch(waiting)
        if self.child.returncode:
            lines = self.log.read_text(errors="replace").splitlines()
            causes = (line for line in lines if " stage failed: " in line or "No space left" in line)
            raise SalbowError(next(causes, f"The workflow failed; log: {self.log}"))

    def _watch(self, waiting: "dict[Path, Job]") -> None:
        """Artifacts appear whole, so their existence is the progress. A job weighs as the pictures that it reads."""
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

        def weight(job: "Job") -> int:
            pictures = len(job.arguments["shard"].sources) if "shard" in job.arguments else 0
            return max(pictures * (5 if job.stage == "histograms" else 1), 100)

        console, said = Console(stderr=True), time.monotonic()
        columns = (
            TextColumn("{task.description:<10}"),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
        )
        with Progress(*columns, console=console, transient=True, refresh_per_second=2) as progress:
            number = progress.add_task("starting", total=sum(map(weight, waiting.values())))
            while not self._ended_within(0.5):
                for job in [waiting.pop(path) for path in list(waiting) if path.exists()]:
                    progress.update(number, advance=weight(job), description=job.stage)
                task = progress.tasks[0]
                if not console.is_terminal and task.time_remaining and time.monotonic() > said + 10:
                    console.print(f"{task.percentage:.0f} % done, about {task.time_remaining:.0f} s left")
                    said = time.monotonic()

    def _ended_within(self, seconds: float) -> bool:
        try:
            self.child.wait(seconds)
        except subprocess.TimeoutExpired:
            return False
        return True


def _child(workers: int, arguments: list[str]) -> None:
    gc.set_threshold(100_000)
    from snakemake.cli import main

    from salbow.pipeline import session, worker  # noqa: F401

    def follow_parent() -> None:
        """Standard input closes when the parent ends, however it ends. Cluster jobs get time to be cancelled."""
        os.read(0, 1)
        if not workers:
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(20)
        os._exit(1)

    if os.read(0, 1):
        worker.start(workers)
        threading.Thread(target=follow_parent, daemon=True).start()
        try:
            main(arguments)
        finally:
            gc.freeze()


if __name__ == "__main__":
    _child(int(sys.argv[1]), sys.argv[2:])
