"""Runs the GoogleTest programs of a build tree, and Node.js's tests, on all cores. Merges the results.

usage: run_tests.py BUILD_DIRECTORY FILTER [BROWSER_BUILD_DIRECTORY]
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

CORES = len(os.sched_getaffinity(0))
SECONDS_PER_SHARD = 2400  # Ends a hang. With the drivers' caches empty, a shard can take a quarter of it.
BROWSER = ["node", Path(__file__).parent / "browser/run.mjs"]
TESTS = Path(__file__).resolve().parents[2] / "tests"
DIFFERENTIAL = Path(__file__).resolve().parents[2] / "tests/differential/run.py"

# Without isolation, wasm has one worker, plain atomics and memory that the page cannot reach.
WITHOUT_ISOLATION = ["Buffers", "Cooperation", "Copies", "Faults", "Launches", "Presenters", "Streams",
                     "Tasks", "WasmMemory", "Workers"]

# The suites whose code differs on a device that has a true fma and does not cut loops short.
WITH_TRUE_FMA = ["Accuracy", "Arithmetic", "DoubleModes", "ExactFunctions", "FloatAlgebra", "FloatSums", "LargeData",
                 "ManyBranches", "NarrowFloats", "Quotients", "SteadyVariants"]


@dataclass(frozen=True)
class Program:
    name: str
    path: Path
    pattern: str
    browser_options: tuple = None  # None on the desktop.
    variables: tuple = ()  # For env: each is NAME=VALUE, or a word of an emulator.

    def command(self, report):
        options = [f"--gtest_filter={self.pattern}", f"--gtest_output=xml:{report.name}"]
        if self.browser_options is None:
            return ["env", *self.variables, self.path, *options]
        return [*BROWSER, *self.browser_options, "--save", report, self.path, "--", *options]


@dataclass(frozen=True)
class NodeTests:
    """Node.js runs these, and they take the same filter and shards as a GoogleTest program."""

    build: Path
    pattern: str
    name: str

    def command(self, report):
        reporters = ["--test-reporter=junit", f"--test-reporter-destination={report}",
                     "--test-reporter=spec", "--test-reporter-destination=stdout"]
        return ["node", *reporters, TESTS / self.name / f"{self.name}_test.mjs", self.build, self.pattern]


@dataclass(frozen=True)
class RandomPrograms:
    """A few of those that scripts/test-random runs."""

    build: Path
    backends: str
    name: str = "differential"

    def command(self, report: Path) -> list[str | Path]:
        return ["python3", "-B", DIFFERENTIAL, "--build", self.build, "--count", "4", "--jobs", "1",
                "--backends", self.backends, "--junit", report]


def desktop_programs(build, pattern):
    paths = sorted((build / "tests/bin").glob("*"))
    return [Program(path.name, path, pattern) for path in paths if path.is_file() and os.access(path, os.X_OK)]


def programs_on_later_mesa(build):
    driver = os.environ.get("KILN_LATER_MESA")
    suites = ":".join(f"{suite}.*/webgpu" for suite in WITH_TRUE_FMA)
    path = build / "tests/bin/kiln_conformance_tests"
    variables = (f"VK_DRIVER_FILES={driver}", f"VK_ICD_FILENAMES={driver}", "KILN_TEST_TRUE_FMA=1")
    return [Program(f"{path.name}_with_true_fma", path, suites, variables=variables)] if driver else []


def programs_without_cpu_module(build):
    """kiln's own compiler then makes the machine code."""
    paths = (build / "tests/bin" / name for name in ("kiln_conformance_tests", "kiln_backend_tests"))
    variables = ("KILN_CPU_MODULE=/none",)
    return [Program(f"{path.name}_without_module", path, "*/cpu", variables=variables) for path in paths]


def programs_on_other_platforms(build, pattern):
    """KILN_EMULATORS has NAME=WORDS; for each, with the words that start a program there."""
    programs = []
    for entry in os.environ.get("KILN_EMULATORS", "").split(";")[:-1]:
        name, words = entry.split("=")
        absent = "*/cuda:*/wasm:*/webgl:*/webgpu" + ("" if name == "windows" else ":*/opencl")
        chosen = f"{pattern}:{absent}" if "-" in pattern else f"{pattern}:-{absent}"
        for path in sorted((build / name / "tests/bin").glob("*")):
            programs.append(Program(f"{path.stem}_for_{name}", path, chosen, variables=tuple(words.split())))
    return programs


def browser_programs(build, pattern):
    programs = []
    for path in sorted((build / "tests/bin").glob("*.js")):
        programs.append(Program(f"{path.stem}_in_chromium", path, pattern, ()))
        if pattern == "*":
            few = ":".join(f"{suite}.*/wasm" for suite in WITHOUT_ISOLATION)
            programs.append(Program(f"{path.stem}_without_isolation", path, few, ("--no-isolation",)))
    return programs


def run_shard(program, shard, scratch):
    """Returns the <testcase> elements of one share of a program's tests."""
    report = scratch / f"{program.name}.{shard}.xml"
    log = report.with_suffix(".log")
    with log.open("wb") as output:
        try:
            status = subprocess.run(
                program.command(report),
                env={**os.environ, "GTEST_TOTAL_SHARDS": str(CORES), "GTEST_SHARD_INDEX": str(shard)},
                cwd=scratch,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=SECONDS_PER_SHARD,
            ).returncode
            ending = f"died of signal {-status}" if status < 0 else f"exited with status {status}"
        except subprocess.TimeoutExpired:
            status, ending = 1, f"ran for more than {SECONDS_PER_SHARD} seconds"
    try:
        cases = list(ElementTree.parse(report).iter("testcase"))
    except (OSError, ElementTree.ParseError):
        return [crash(program, f"{ending} before it reported its results", log)]
    for case in cases:
        if case.get("classname") == "test":  # Node.js gives them all that one.
            case.attrib.update(zip(("classname", "name"), case.get("name").split(".", 1)))
    if status != 0 and all(outcome(case) != "failed" for case in cases):
        cases.append(crash(program, ending, log))
    return cases


def crash(program, ending, log):
    """A failed <testcase> that holds the output since the last test started."""
    output = log.read_text(errors="replace")
    last_words = output[max(output.rfind("[ RUN "), 0) :][-20000:]
    case = ElementTree.Element("testcase", classname=program.name, name="runs_to_its_end")
    failure = ElementTree.SubElement(case, "failure", message=f"{program.name} {ending}")
    failure.text = f"{program.name} {ending}\n" + re.sub(r"[\x00-\x08\x0b-\x1f]", "", last_words)
    return case


def outcome(case):
    if case.find("failure") is not None:
        return "failed"
    if case.find("skipped") is not None or case.get("status") == "notrun":
        return "skipped"
    return "passed"


def print_cases(cases):
    for case in cases:
        name = f"{case.get('classname')}.{case.get('name')}"
        if outcome(case) == "skipped":
            # The first line of a message is its place in the source.
            lines = case.findtext("skipped", "").strip().splitlines()[1:]
            if case.get("classname") in ("gallery", "javascript"):  # Node.js gives the reason alone.
                lines = [case.find("skipped").get("message")]
            print(f"SKIPPED {name}: {' '.join(lines) or 'no reason given'}")
        for failure in case.iter("failure"):
            print(f"FAILED {name}\n{failure.text}\n")


def summary(cases):
    counts = Counter(map(outcome, cases))
    return ", ".join(f"{counts[kind]} {kind}" for kind in ("passed", "failed", "skipped"))


def totals(cases):
    counts = Counter(map(outcome, cases))
    return {
        "tests": str(len(cases)),
        "failures": str(counts["failed"]),
        "skipped": str(counts["skipped"]),
        "time": f"{sum(float(case.get('time', 0)) for case in cases):.3f}",
    }


def main(build, pattern, browser_build=None):
    if not re.search(r"[*?:]|^-", pattern):
        pattern = f"*{pattern}*"
    programs = []
    # For each of these three words, nothing else has been built.
    if pattern == "*mpi*":
        programs.append(Program("kiln_mpi_tests", build / "tests/bin/kiln_mpi_tests", "*"))
    elif pattern not in ("*gallery*", "*javascript*"):
        programs += desktop_programs(build, pattern)
        programs += programs_on_other_platforms(build, pattern)
        programs += browser_programs(Path(browser_build).resolve(), pattern) if browser_build else []
    if browser_build:
        programs += [NodeTests(build, pattern, name) for name in ("gallery", "javascript")]
    if pattern == "*" and build.name == "build":
        in_page = ",wasm,page-webgpu,page-webgl" if browser_build else ""
        programs += programs_on_later_mesa(build)
        programs += programs_without_cpu_module(build)
        programs.append(RandomPrograms(build, "cuda,opencl,cpu" + in_page))
    document = ElementTree.Element("testsuites")
    everything = []
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(CORES) as pool:
        shards = {
            program: [pool.submit(run_shard, program, shard, Path(scratch)) for shard in range(CORES)]
            for program in programs
        }
        for program, results in shards.items():
            cases = [case for result in results for case in result.result()]
            print_cases(cases)
            print(f"{program.name}: {summary(cases)}", flush=True)
            ElementTree.SubElement(document, "testsuite", totals(cases), name=program.name).extend(cases)
            everything += cases
    document.attrib.update(totals(everything))
    ElementTree.ElementTree(document).write(build / "junit.xml", "utf-8", xml_declaration=True)
    if not everything:
        print(f"No test matches {pattern}")
    print(summary(everything))
    return 0 if everything and all(outcome(case) != "failed" for case in everything) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), *sys.argv[2:]))
