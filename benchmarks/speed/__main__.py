"""Time the public API beside each peer, interleaved, on one thread, each in its faster precision.

python -m benchmarks.speed [WORD ...]     only the rows whose title has one of the words
"""

import argparse
import os
import time
import warnings

os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.speed import adam, lm, others, to_goal


def multiply_peak(dtype, clock):
    """Return the operations a second of a large matrix product."""
    matrix, seconds = np.ones((1024, 1024), dtype), []
    for _ in range(8):
        start = clock()
        matrix @ matrix
        seconds.append(clock() - start)
    return 2 * 1024**3 / min(seconds)


def race(row, repeats, clock):
    """Return each entrant's least time over its variants and the repeats, with that variant and its quality."""
    best = {}
    for _ in range(repeats):
        for (entrant, variant), work in row.entrants.items():
            start = clock()
            judge = work()
            seconds = clock() - start
            if seconds < best.get(entrant, [np.inf])[0]:
                best[entrant] = seconds, variant, judge()
    return best


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cpu-time", action="store_true", help="count processor time, on a machine that is busy")
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        peaks = {dtype: multiply_peak(dtype, clock) for dtype in ("float32", "float64")}
        print("Matrix-multiply peak:", ", ".join(f"{rate / 1e9:.0f} GFLOP/s {name}" for name, rate in peaks.items()))
        for title, build in (adam.ROWS | lm.ROWS | to_goal.ROWS | others.ROWS).items():
            if options.words and not any(word.lower() in title.lower() for word in options.words):
                continue
            row = build()
            results = race(row, options.repeats, clock)
            ours = results["nbtrain"][0]
            print(f"\n{title} (goal {row.goal}×; {row.quality}) {row.note}")
            for entrant, (seconds, variant, quality) in results.items():
                peak = peaks["float32" if "float32" in variant else "float64"]
                share = f"{row.operations / seconds / peak:4.0%} of peak" if row.operations else ""
                line = f"  {entrant:32}{seconds * 1000:10.1f} ms {seconds / ours:6.1f}×  {quality:<9.4g}{variant:22}"
                print(line + share, flush=True)


if __name__ == "__main__":
    main()
