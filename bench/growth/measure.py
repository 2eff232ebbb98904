"""Prints how the time and memory of each stage of compiling grow with a kernel.

usage: measure.py KILNC SCRATCH LINES [KIND ...]
"""

import os
import subprocess
import sys
from pathlib import Path

import kernels

HERE = Path(__file__).resolve().parent
STAGES = ["cuda", "opencl", "webgpu", "webgl", "wasm", "cpu", "cpu-with-llvm"]


def cost(*command: str) -> tuple[float, float]:
    """The processor's seconds and the most megabytes of a command, with what it starts."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env={**os.environ, "KILN_CACHE": "0"})
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"this command failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def costs(compiler: list[str], kind: str, lines: int) -> dict[str, tuple[float, float]]:
    name = f"{kind}-{lines}"
    Path(f"{name}.cpp").write_text(kernels.source(kind, lines))
    cost(*compiler, "-c", f"{name}.cpp")
    found = {"kilnc's link": cost(*compiler, f"{name}.o", "stages.o", "-o", name)}
    for stage in STAGES:
        if stage != "webgl" or "barriers" not in kind:
            found[stage] = cost(f"./{name}", stage)
    return found


def main(kilnc: str, scratch: str, lines: str, *kinds: str) -> None:
    if unknown := set(kinds) - set(kernels.KINDS):
        sys.exit(f"there is no kind {unknown.pop()}: use some of {', '.join(kernels.KINDS)}")
    os.chdir(scratch)
    compiler = [kilnc, "clang++-22"]
    cost(*compiler, f"-I{HERE.parents[1]}/src", "-c", str(HERE / "stages.cpp"))
    short, long = int(lines), 10 * int(lines)
    print(f"| Kernel | Stage | s, {short:,} lines | s, {long:,} | Ratio | MB, {short:,} | MB, {long:,} |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for kind in kinds or kernels.KINDS:
        small, large = costs(compiler, kind, short), costs(compiler, kind, long)
        for stage, (seconds, megabytes) in small.items():
            more_seconds, more_megabytes = large[stage]
            print(
                f"| {kind} | {stage} | {seconds:.2f} | {more_seconds:.2f} | {more_seconds / seconds:.0f} "
                f"| {megabytes:.0f} | {more_megabytes:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
