"""Csmith's programs as kernels. The globals become members of a local struct, and each scalar one
starts from the thread's input, so that threads take different ways and nothing can be folded."""

import itertools
import random
import re
import subprocess
import tempfile
from pathlib import Path

from program import Program

TESTS = Path(__file__).resolve().parents[1]
THREADS = 19  # Some whole vectors of each width, and a part of one.
MOST_ROUNDS = 20_000  # Of a thread's loops. Mesa's software drivers allow 65,535.
FEWEST_LINES = 40

OPTIONS = ["--lang-cpp", "--cpp11", "--concise", "--no-argc", "--no-hash-value-printf",
           "--max-funcs", "5", "--max-array-len-per-dim", "5"]
FLAGS = ["-w", "-Wno-c++11-narrowing", "-fno-strict-aliasing", "-idirafter", "/usr/include", f"-I{TESTS}"]

KERNEL = """
void kernel(Index1D i, View<const uint32_t> in, View<uint32_t> out) { out[i] = State{in[i]}.checksum(); }

Words run(Accelerator& gpu) {
  auto out = gpu.allocate<uint32_t>(%d);
  gpu.launch<kernel>(out.extent(), gpu.upload<uint32_t>({%s}), out);
  return out.download();
}"""

ON_HOST = """
#include <cstdio>
#include <cstdlib>
#include "differential/csmith_support.hpp"
using namespace kiln::testing;
int rounds;
bool count_round() { if (++rounds > %d) std::_Exit(1); return true; }
%s
int main() {
  const uint32_t inputs[] = {%s};
  for (const uint32_t input : inputs) {
    rounds = 0;
    std::printf("%%u\\n", State{input}.checksum());
  }
}"""


def as_struct(text):
    """Returns nothing for a program that is too short to be of interest."""
    text = re.sub(r"\b(0x[0-9A-F]+|\d+)(U?)L\b", r"\1\2LL", text)  # In a page, long has 32 bits.
    text, main = text[text.index("__undefined;") + len("__undefined;") :].split("int main (void)")
    start = re.search(r"^static ", text, re.M).start()
    types, members = text[:start], text[start:]
    members = re.sub(r"^static .*\bfunc_\d+\(.*\);\n", "", members, flags=re.M)
    if members.count("\n", members.index("func_1(")) < FEWEST_LINES:
        return None
    numbers = itertools.count()
    members = re.sub(r"^(static (?:const |volatile )*u?int\d+_t g_\d+ = )(.*);",
                     lambda found: f"{found[1]}{found[2]} ^ variation(input, {next(numbers)});",
                     members, flags=re.M)
    members = re.sub(r"^static ", "", members, flags=re.M)
    main = re.sub(r"^.*(platform_main_|crc32_gentab|int print_hash_value).*\n", "", main, flags=re.M)
    main = re.sub(r'transparent_crc\((.*), ".*', r"add_to_checksum(sum, \1);", main)
    main = main.replace("{", "{\n    uint32_t sum = 0;", 1).replace("return 0;", "return sum;")
    return f"{types}struct State {{\nuint32_t input;\n{members}uint32_t checksum(){main}}};\n"


def results_on_host(struct, inputs, scratch):
    """Returns nothing if it is not C++, runs for too long, or does what C++ leaves undefined."""
    counted = re.sub(r"^( *for \([^;]*;)", r"\1 count_round() &&", struct, flags=re.M)
    counted = re.sub(r"goto (\w+);", r"{ count_round(); goto \1; }", counted)
    (scratch / "host.cpp").write_text(ON_HOST % (MOST_ROUNDS, counted, inputs))
    build = ["clang++-22", "-std=c++20", "-fuse-ld=lld", "-fsanitize=undefined", "-fsanitize-trap=all",
             *FLAGS, "host.cpp", "-o", "host"]
    if subprocess.run(build, cwd=scratch, capture_output=True).returncode != 0:
        return None
    ran = subprocess.run([scratch / "host"], capture_output=True, text=True)
    return [int(word) for word in ran.stdout.split()] if ran.returncode == 0 else None


def generate(seed):
    """The first fit program of those that the seed leads to."""
    choices = random.Random(seed)
    inputs = ", ".join(["0"] + [f"{choices.getrandbits(32)}u" for _ in range(THREADS - 1)])
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(100):
            command = ["csmith", "--seed", str(choices.getrandbits(31)), *OPTIONS]
            command += [] if seed % 4 == 0 else ["--no-volatiles"]
            text = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
            struct = as_struct(text)
            if results := struct and results_on_host(struct, inputs, Path(folder)):
                return Program(f"csmith_{seed}", struct + KERNEL % (THREADS, inputs),
                               header="differential/csmith_support.hpp", on_host=results)
    raise RuntimeError("none of 100 programs from Csmith could be built and run on the host")
