"""Running a plan without Snakemake, for `ImageClassifier.fit`: the same jobs, in the same workers."""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter
from pathlib import Path

from salbow.pipeline.plan import Plan
from salbow.pipeline.worker import execute


def run_plan(plan: Plan, cores: int) -> None:
    order = TopologicalSorter({path: job.inputs for path, job in plan.jobs.items() if not path.exists()})
    order.prepare()
    running: dict[Future[None], Path] = {}
    pool = ThreadPoolExecutor(cores)
    try:
        while order.is_active():
            for path in order.get_ready():
                if path.exists():
                    order.done(path)
                else:
                    running[pool.submit(execute, plan.jobs[path], path.with_suffix(".log"))] = path
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                future.result()
                order.done(running.pop(future))
    finally:
        pool.shutdown(cancel_futures=True)
