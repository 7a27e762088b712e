"""Whether `run` proposes fast enough to keep its workers busy."""

import numpy as np

from benchmarks.options import Options
from benchmarks.problems.problem import box
from benchmarks.problems.workloads import workload
from benchmarks.processes import folder_for
from benchmarks.table import Table

CASES = [(16, 2, 10), (64, 10, 5)]  # workers, seconds a trial, trials a worker
DIMS = 6


def busy(options: Options) -> Table:
    rows = []
    for workers, seconds, rounds in options.size(CASES, [(2, 0.1, 2)]):
        loss = " + ".join(f"sin(3 * {{x{i}}} + {i}) ^ 2" for i in range(DIMS))
        work = f"awk 'BEGIN {{ print \"loss:\", {loss} }}'; sleep {seconds}"
        command = f": > {{trial.dir}}/began; {work}; : > {{trial.dir}}/ended"
        with folder_for(workload(box(DIMS), command=command, workers=workers, trials=workers * rounds)) as folder:
            cost = folder.bayesopt("run")
            began, ended = (sorted(p.stat().st_mtime for p in folder.path.rglob(name)) for name in ("began", "ended"))
        # From when every worker has its first trial until there is no more to hand out.
        opening, closing = began[workers - 1], began[-1]
        worked = np.clip(ended, opening, closing).sum() - np.clip(began, opening, closing).sum()
        rows.append([workers, seconds, len(began), f"{worked / (workers * (closing - opening)):.1%}", *cost])
    return Table(["Workers", "Seconds a trial", "Trials", "Busy", "Seconds in all", "MB"], rows)
