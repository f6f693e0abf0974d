"""Where the time of the last Snakemake run went, and what 16 cores would give: python -m benchmarks.jobs RESULTS"""

import heapq
import re
import sys
from collections import defaultdict
from pathlib import Path

from salbow.pipeline.runs import Run

from benchmarks.measure import header, row

ROOT, CORES = Path(sys.argv[1]), 16
jobs, seconds, peaks = Run.resume(ROOT).plan.jobs, {}, {}
for path in jobs:
    log = ROOT.joinpath("logs", *path.parts[-3:]).with_suffix(".log").read_text()
    seconds[path], peaks[path] = map(float, re.search(r"([\d.]+) s of CPU.*peak: (\d+)", log).groups())

by_stage = defaultdict(list)
for path, job in jobs.items():
    by_stage[job.stage].append(path)
header("stage", "jobs", "CPU seconds", "longest job, s", "worker's peak, MB")
for stage, paths in by_stage.items():
    times = [seconds[path] for path in paths]
    row(stage, len(paths), f"{sum(times):.0f}", f"{max(times):.1f}", f"{max(peaks[path] for path in paths):.0f}")


def makespan(cores):
    """Each job, in order of depth, takes the core that is free first."""
    depth, ends, free = {}, {}, [0.0] * cores
    for path, job in jobs.items():
        depth[path] = 1 + max((depth[source] for source in job.inputs), default=0)
    for path in sorted(jobs, key=depth.get):
        ends[path] = max([heapq.heappop(free), *(ends[source] for source in jobs[path].inputs)]) + seconds[path]
        heapq.heappush(free, ends[path])
    return max(ends.values())


total = sum(seconds.values())
print(f"\n{total:.0f} s in all. The critical path is {makespan(len(jobs)):.0f} s.")
print(f"A greedy schedule on {CORES} cores is {total / makespan(CORES):.1f} times as fast as one core.")
