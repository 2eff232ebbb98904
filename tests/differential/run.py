"""Runs random programs on kiln's back ends, and compares their results with the host's and debug's."""

import argparse
import functools
import os
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import batch
import csmith
import objects
import parallel
import regular
from batch import Outcome, Toolchain
from program import translation_unit

GENERATORS = {"csmith": csmith.generate, "objects": objects.generate, "parallel": parallel.generate,
              "regular": regular.generate}
ON_DESKTOP = ["cuda", "opencl", "webgpu", "webgl", "cpu"]
IN_PAGE = {"wasm": "wasm", "page-webgpu": "webgpu", "page-webgl": "webgl"}
# With no GPU, these are the shaders' drivers that cope best with Csmith.
USUAL_BACKENDS = ["cuda", "opencl", "page-webgpu", "webgl", "cpu", "wasm"]
BATCH_SIZE = 20
VERDICTS = ["right", "wrong", "failed", "refused", "lacks", "absent"]


def judged(outcome, expected):
    if outcome.kind != "gave":
        return outcome
    words = [int(word) for word in outcome.text.split()]
    if words == expected:
        return Outcome("right", "")
    differing = [index for index, pair in enumerate(zip(words, expected)) if pair[0] != pair[1]]
    shown = ", ".join(f"word {index} is {words[index]:#x} for {expected[index]:#x}" for index in differing[:3])
    return Outcome("wrong", f"{len(differing)} of {len(expected)} words differ: {shown}")


def check(programs, backends, native, in_page=None):
    """Yields a program, a back end and its verdict."""
    on_debug = functools.cache(lambda: batch.run(native, {"KILN_BACKEND": "debug", "KILN_DEBUG_WARP_SIZE": "32"}))

    def verdict(program, outcome):
        if outcome.kind != "gave" or program.on_host:
            return judged(outcome, program.on_host)
        oracle = on_debug()[program.name]
        if oracle.kind != "gave":
            return Outcome("failed", f"on debug: {oracle.text}")
        return judged(outcome, [int(word) for word in oracle.text.split()])

    for backend in backends:
        built = in_page if backend in IN_PAGE else native
        outcomes = batch.run(built, {"KILN_BACKEND": IN_PAGE.get(backend, backend)})
        yield from ((program, backend, verdict(program, outcomes[program.name])) for program in programs)
    for program in programs:
        if program.on_host:
            yield program, "debug", verdict(program, on_debug()[program.name])


def is_failure(backend, verdict):
    needs_no_hardware = backend != "cuda" and os.environ.get("CI") == "true"
    return verdict.kind in ("wrong", "failed") or (verdict.kind == "absent" and needs_no_hardware)


def write_junit(results, path):
    suite = ElementTree.Element("testsuite", name="differential")
    for program, backend, verdict in results:
        case = ElementTree.SubElement(suite, "testcase", classname="Differential", name=f"{program.name}/{backend}")
        if is_failure(backend, verdict) or verdict.kind == "refused":
            ElementTree.SubElement(case, "failure").text = verdict.text
        elif verdict.kind != "right":
            ElementTree.SubElement(case, "skipped").text = f"\n{program.name}\n{verdict.text}"
    ElementTree.ElementTree(suite).write(path)


def print_counts(results):
    counts = defaultdict(Counter)
    for program, backend, verdict in results:
        counts[program.name.split("_")[0], backend][verdict.kind] += 1
    print(" " * 22 + "".join(f"{kind:>9}" for kind in VERDICTS))
    for (generator, backend), row in counts.items():
        print(f"{generator:<10}{backend:<12}" + "".join(f"{row[kind]:>9}" for kind in VERDICTS))


def command_line():
    def some_of(known):
        def parse(text):
            if unknown := set(text.split(",")) - set(known):
                raise argparse.ArgumentTypeError(f"{unknown.pop()!r} is not one of {', '.join(known)}")
            return text.split(",")
        return {"type": parse, "metavar": "NAME,...", "help": "some of " + ", ".join(known)}

    parser = argparse.ArgumentParser("scripts/test-random", description=__doc__)
    parser.add_argument("--build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--count", type=int, default=100, help="of each generator's programs (100)")
    parser.add_argument("--seed", type=int, default=1, help="the first program's (1)")
    parser.add_argument("--generators", default=list(GENERATORS), **some_of(list(GENERATORS)))
    parser.add_argument("--backends", **some_of([*ON_DESKTOP, *IN_PAGE]))
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--output", type=Path, metavar="FOLDER", help="where to keep the sources and executables")
    parser.add_argument("--rerun", type=Path, metavar="FOLDER", help="run what --output kept there, with no compiler")
    parser.add_argument("--junit", type=Path, help="a report to write, in which a refusal is a failure too")
    options = parser.parse_args()
    if min(options.count, options.jobs) < 1 or options.seed < 0:
        parser.error("--count and --jobs must be positive, and --seed cannot be negative")
    if options.rerun and not any(options.rerun.glob("*.json")):
        parser.error(f"{options.rerun} has no programs; make them with --output")
    if options.rerun and IN_PAGE.keys() & (options.backends or []):
        parser.error("--rerun has only the desktop's back ends")
    options.backends = options.backends or (ON_DESKTOP if options.rerun else USUAL_BACKENDS)
    return options


def reported(results, kept):
    """Tells of each fault as it is found, and keeps its source."""
    for program, backend, verdict in results:
        if verdict.kind in ("wrong", "failed", "refused"):
            kept.mkdir(parents=True, exist_ok=True)
            file = kept / f"{program.name}.cpp"
            file.write_text(translation_unit([program]))
            print(f"{file}: {verdict.kind} on {backend}: {verdict.text[:1000]}", flush=True)
        yield program, backend, verdict


def new_batches(options, scratch):
    """Gives a generator of each batch's results."""
    desktop = Toolchain(options.build, scratch, in_page=False)
    page = IN_PAGE.keys() & options.backends and Toolchain(options.build, scratch, in_page=True)

    def results(generate, seeds):
        with tempfile.TemporaryDirectory() as temporary:
            folder = (options.output or Path(temporary)).resolve()
            folder.mkdir(parents=True, exist_ok=True)
            programs = [generate(seed) for seed in seeds]
            native = desktop.build(programs, folder)
            batch.save(programs, native, folder)
            yield from check(programs, options.backends, native, page and page.build(programs, folder))

    seeds = range(options.seed, options.seed + options.count)
    return [results(GENERATORS[name], seeds[start : start + BATCH_SIZE])
            for name in options.generators for start in range(0, len(seeds), BATCH_SIZE)]


def saved_batches(options):
    """As `new_batches`, from the folder to rerun."""
    paths = [path for name in options.generators for path in sorted(options.rerun.glob(f"{name}_*.json"))]
    return [check(programs, options.backends, native) for programs, native in map(batch.load, paths)]


def main():
    options = command_line()
    kept = options.build / "random-programs"
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        batches = saved_batches(options) if options.rerun else new_batches(options, Path(scratch))
        # scripts/test starts one of these for each core.
        batches = batches[int(os.environ.get("GTEST_SHARD_INDEX", 0)) :: int(os.environ.get("GTEST_TOTAL_SHARDS", 1))]
        results = [result for some in pool.map(lambda each: list(reported(each, kept)), batches) for result in some]
    print_counts(results)
    if options.junit:
        write_junit(results, options.junit)
    return any(is_failure(backend, verdict) for _, backend, verdict in results)


if __name__ == "__main__":
    sys.exit(main())
