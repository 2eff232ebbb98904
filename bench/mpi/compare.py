"""Runs the `scaling` program beside this file on each number of ranks, and prints a table.

usage: compare.py [RANKS ...]

Each rank has one core. The back end is cpu, unless KILN_BACKEND names another.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

SIDE = 8192
KEYS = 1 << 24


def measure(ranks: int) -> dict[str, Any]:
    options = ["-n", str(ranks), "--bind-to", "core", *(["--allow-run-as-root"] if os.geteuid() == 0 else [])]
    command = ["mpirun", *options, str(Path(__file__).with_name("scaling")), str(SIDE), str(KEYS)]
    environment = {"KILN_BACKEND": "cpu", **os.environ}
    result = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True)
    return json.loads(result.stdout)


def main(counts: list[int]) -> None:
    print(f"Heat on {SIDE} x {SIDE} floats, and a sort of {KEYS} keys\n")
    print("| Ranks | Heat step (ms) | Speed | With no halos (ms) | Peak memory (MiB) | Sort (ms) | Speed "
          "| Least step (µs) | Least reduce (µs) |")
    print("|--:" * 9 + "|")
    first = None
    for ranks in counts:
        row = measure(ranks)
        first = first or row
        print(f"| {ranks} | {row['heat']:.2f} | {first['heat'] / row['heat']:.2f} | {row['plain']:.2f} "
              f"| {row['memory']:.0f} | {row['sort']:.1f} | {first['sort'] / row['sort']:.2f} "
              f"| {row['step'] * 1000:.1f} | {row['reduce'] * 1000:.1f} |", flush=True)
    print(f"\nOn {row['device']}")


if __name__ == "__main__":
    main([int(word) for word in sys.argv[1:]] or [1, 2])
