"""Times the programs beside this file, in turns, from the start of a process to its first result.

usage: compare.py [ROUNDS]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent


def milliseconds(program, **variables):
    start = time.perf_counter()
    with subprocess.Popen([HERE / program], stdout=subprocess.PIPE, env={**os.environ, **variables}) as process:
        result = process.stdout.readline()
        elapsed = time.perf_counter() - start
    if result != b"3\n" or process.returncode != 0:
        sys.exit(f"{program} gave {result!r} and status {process.returncode}, where 3 is right")
    return elapsed * 1000


def main(rounds):
    with tempfile.TemporaryDirectory() as scratch:
        warm = {"KILN_CACHE": "1", "KILN_CACHE_DIR": f"{scratch}/warm"}

        def cold():
            empty = tempfile.mkdtemp(dir=scratch)
            return milliseconds("with_kiln", KILN_CACHE="1", KILN_CACHE_DIR=empty, CUDA_CACHE_PATH=empty)

        sides = {"kiln, warm cache": lambda: milliseconds("with_kiln", **warm), "kiln, empty cache": cold}
        if (HERE / "with_cuda").exists():
            sides = {"CUDA, built ahead of time": lambda: milliseconds("with_cuda"), **sides}
        samples = {name: [] for name in sides}
        for _ in range(rounds + 1):
            for name, side in sides.items():
                samples[name].append(side())

    print("| To the first result, in ms | Median | Least |\n|---|--:|--:|")
    for name, (_, *times) in samples.items():
        print(f"| {name} | {statistics.median(times):.1f} | {min(times):.1f} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 21)
