"""A random program, and the C++ file that runs some."""

from dataclasses import dataclass


@dataclass
class Program:
    name: str
    source: str  # Defines `Words run(Accelerator&)`, in a namespace that it does not open itself.
    header: str = ""
    checked: bool = False
    coarsen: bool = False
    is_large: bool = False
    on_host: list = None  # Its results with no kiln at all, where it can run so.


def translation_unit(programs):
    headers = sorted({"differential/harness.hpp"} | {p.header for p in programs if p.header})
    lines = [f'#include "{header}"' for header in headers]
    lines += ["#include <algorithm>", "#include <array>", "#include <bit>", "#include <cstring>"]
    lines += ["using namespace kiln;", "using namespace kiln::testing;"]
    for program in programs:
        lines += [f"namespace {program.name} {{", program.source, "}"]
    lines += ["int main(int count, char** arguments) {", "  const RandomProgram programs[] = {"]
    lines += [f'    {{"{p.name}", {p.name}::run, {p.checked:d}, {p.coarsen:d}, {p.is_large:d}}},'
              for p in programs]
    lines += ["  };", "  return run_programs(programs, {arguments + 1, arguments + count});", "}", ""]
    return "\n".join(lines)
