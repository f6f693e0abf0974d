"""Where the time of a folder's jobs went, and what 16 cores would give: python -m benchmarks.jobs RESULTS"""

import heapq
import re
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

from benchmarks.measure import header, row
from salbow.pipeline.jobs import Job, files_in

ROOT, CORES = Path(sys.argv[1]), 16
found = {job.output: job for job in map(Job.read, ROOT.glob("specs/*/*.json")) if Path(job.output).exists()}
inputs = {path: found.keys() & files_in(job.inputs) for path, job in found.items()}
jobs, seconds = {path: found[path] for path in TopologicalSorter(inputs).static_order()}, {}
for path in jobs:
    log = ROOT.joinpath("logs", *Path(path).parts[-3:]).with_suffix(".log").read_text()
    seconds[path] = float(re.search(r"([\d.]+) s of CPU", log)[1])

by_stage = defaultdict(list)
for path, job in jobs.items():
    by_stage[job.stage].append(path)
header("stage", "jobs", "CPU seconds", "longest job, s")
for stage, paths in by_stage.items():
    times = [seconds[path] for path in paths]
    row(stage, len(paths), f"{sum(times):.0f}", f"{max(times):.1f}")


def makespan(cores):
    """Each job, in order of depth, takes the core that is free first."""
    depth, ends, free = {}, {}, [0.0] * cores
    for path in jobs:
        depth[path] = 1 + max((depth[source] for source in inputs[path]), default=0)
    for path in sorted(jobs, key=depth.get):
        ends[path] = max([heapq.heappop(free), *(ends[source] for source in inputs[path])]) + seconds[path]
        heapq.heappush(free, ends[path])
    return max(ends.values())


total = sum(seconds.values())
print(f"\n{total:.0f} s in all. The critical path is {makespan(len(jobs)):.0f} s.")
print(f"A greedy schedule on {CORES} cores is {total / makespan(CORES):.1f} times as fast as one core.")
