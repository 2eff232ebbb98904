"""Builds random programs into one executable or page, and runs them on a back end."""

import json
import os
import select
import signal
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

from csmith import FLAGS
from program import Program, translation_unit

HERE = Path(__file__).resolve().parent
BROWSER = ["node", HERE.parents[1] / "scripts/lib/browser/run.mjs"]
SECONDS_PER_PROGRAM = 300  # Ends a hang.


@dataclass
class Outcome:
    kind: str  # As harness.hpp lists them, or "absent" for a back end that is not there.
    text: str


class Toolchain:
    def __init__(self, build, scratch, in_page):
        self.in_page = in_page
        self.suffix = ".js" if in_page else ""
        # A kernel is the same at any level, and the host's code is only an oracle.
        self.compiler = [build / "bin/kilnc", *(["em++"] if in_page else ["clang++-22", "-fuse-ld=lld"]), "-O0", *FLAGS]
        self.harness = scratch / f"harness{self.suffix}.o"
        subprocess.run([*self.compiler, "-c", HERE / "harness.cpp", "-o", self.harness], check=True)

    def build(self, programs, folder):
        """Gives each program's name the file that runs it, or else an Outcome."""
        source = folder / f"{programs[0].name}_and_{len(programs) - 1}.cpp"
        source.write_text(translation_unit(programs))
        output = source.with_suffix(self.suffix)
        built = subprocess.run([*self.compiler, source, self.harness, "-o", output], capture_output=True, text=True)
        if built.returncode == 0:
            return {program.name: output for program in programs}
        if len(programs) == 1:
            breaks_rule = "error: kernel '" in built.stderr and "help:" in built.stderr
            return {programs[0].name: Outcome("refused" if breaks_rule else "failed", built.stderr[:2000])}
        half = len(programs) // 2
        return self.build(programs[:half], folder) | self.build(programs[half:], folder)


def save(programs, built, folder):
    """Writes what `load` needs beside the executables."""
    entries = [{"program": asdict(program), "file": built[program.name].name}
               for program in programs if isinstance(built[program.name], Path)]
    (folder / f"{programs[0].name}.json").write_text(json.dumps(entries))


def load(path):
    """Gives the programs of a saved batch, and the file that runs each."""
    entries = json.loads(path.read_text())
    return ([Program(**entry["program"]) for entry in entries],
            {entry["program"]["name"]: path.resolve().with_name(entry["file"]) for entry in entries})


def output_of(command, variables):
    """Yields its lines, and then an Outcome that tells how it ended."""
    with subprocess.Popen(command, env=os.environ | variables, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, start_new_session=True) as process:
        rest = b""
        while select.select([process.stdout], [], [], SECONDS_PER_PROGRAM)[0]:
            if not (piece := os.read(process.stdout.fileno(), 1 << 16)):
                yield Outcome("failed", f"the program ended with status {process.wait()}")
                return
            *lines, rest = (rest + piece).split(b"\n")
            yield from (line.decode(errors="replace") for line in lines)
        os.killpg(process.pid, signal.SIGKILL)
        yield Outcome("failed", f"it gave nothing for {SECONDS_PER_PROGRAM} seconds")


def run(built, variables):
    """Gives an Outcome for each name in `built`. After a failure, it goes on in a new process."""
    outcomes = {name: file for name, file in built.items() if isinstance(file, Outcome)}
    while left := [name for name in built if name not in outcomes]:
        file = built[left[0]]
        names = [name for name in left if built[name] == file]
        other_lines = []
        for line in output_of([*BROWSER, file, "--", *names] if file.suffix else [file, *names], variables):
            if isinstance(line, Outcome):
                if names:
                    outcomes[names[0]] = Outcome(line.kind, "\n".join([line.text, *other_lines[-20:]]))
            elif line == "stopped":
                names.clear()
            elif line.startswith("absent "):
                return {name: Outcome(*line.split(" ", 1)) for name in built}
            elif names and line.startswith(names[0] + " "):
                outcomes[names.pop(0)] = Outcome(*line.split(" ", 2)[1:])
            else:
                other_lines.append(line)
    return outcomes
