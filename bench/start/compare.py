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
from typing import NamedTuple

HERE = Path(__file__).resolve().parent


class Sample(NamedTuple):
    """Milliseconds. Opening the device is nearly all the driver's work, and varies the most."""

    total: float
    opening: float


def sample(program: str, **variables: str) -> Sample:
    start = time.perf_counter()
    with subprocess.Popen([HERE / program], stdout=subprocess.PIPE, env={**os.environ, **variables}) as process:
        words = process.stdout.readline().split()
        elapsed = time.perf_counter() - start
    if words[:1] != [b"3"] or process.returncode != 0:
        sys.exit(f"{program} gave {words!r} and status {process.returncode}, where 3 is right")
    return Sample(elapsed * 1000, float(words[1]))


def print_row(name: str, samples: list[Sample]) -> None:
    totals = [one.total for one in samples]
    opening = statistics.median(one.opening for one in samples)
    rest = statistics.median(one.total - one.opening for one in samples)
    print(f"| {name} | {statistics.median(totals):.1f} | {min(totals):.1f} | {opening:.1f} | {rest:.1f} |", flush=True)


def main(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:

        def with_kiln(cache: str) -> Sample:
            return sample("with_kiln", KILN_CACHE="1", KILN_CACHE_DIR=cache, CUDA_CACHE_PATH=cache)

        sides = {"kiln, warm cache": lambda: with_kiln(scratch)}
        if (HERE / "with_cuda").exists():
            sides = {"CUDA, built ahead of time": lambda: sample("with_cuda"), **sides}
        for side in sides.values():
            side()
        samples: dict[str, list[Sample]] = {name: [] for name in sides}
        for turn in range(rounds):
            for name in reversed(sides) if turn % 2 else sides:
                samples[name].append(sides[name]())

        print("| To the first result, in ms | Median | Least | Opening the device | All else |\n|---|--:|--:|--:|--:|")
        for name, its_samples in samples.items():
            print_row(name, its_samples)
        print_row("kiln, empty cache", [with_kiln(tempfile.mkdtemp(dir=scratch)) for _ in range(3)])


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 21)
