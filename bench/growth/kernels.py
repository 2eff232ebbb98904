"""Writes kernels of any length. Each is one function, with no two steps quite alike."""

import random

START = """\
#include <kiln/kiln.hpp>

void kernel({index}kiln::View<const float> in, kiln::View<const int> table, kiln::View<float> out, int n) {{
  {place}
  float a = in[i], b = 1, c = 2, d = 3;
  unsigned h = table[i];
"""
END = """\
  out[i] = a + b + c + d + static_cast<float>(h);
}}

void launch(kiln::Accelerator& gpu) {{
  auto in = gpu.allocate<float>(1), out = gpu.allocate<float>(1);
  auto table = gpu.allocate<int>(1);
  kiln::run(gpu.load<kernel>().warm_up({extent}, in, table, out, 0));
}}
"""

STRAIGHT = [
    "{x} = {x} * {real}f + in[i + {k}];",
    "h = (h ^ h >> {shift}) * {k}1u + table[i + {k}];",
    "{x} += {y} * in[h % {k}1u];",
    "out[i + n * {k}] = {x} - {y};",
    "{y} = std::max({y}, out[i + {k}] * {real}f);",
]
BRANCHING = [
    *STRAIGHT,
    """if ({x} > {real}f) {{
    {y} += in[i + {k}];
  }} else {{
    out[i + n * {k}] = {y};
  }}""",
    """for (int j = 0; j < n + {shift}; ++j) {{
    {x} += in[i + j * {k}] * {y};
    if ({x} > {k}) break;
  }}""",
    """for (int j = 0; j < 3; ++j) {{
    {x} = {x} * {y} + in[i + j + {k}];
  }}""",
    """switch ((h >> {shift}) % 3) {{
    case 0: {x} += {real}f; break;
    case 1: {y} *= in[{k}]; break;
    default: h += {k};
  }}""",
    "if (table[i + {k}] == {k}) return;",
]
COOPERATING = [
    *BRANCHING[:-1],
    """tile[t] = {x};
  kiln::group::barrier();
  {y} += tile[(t + {shift}) % 64];
  kiln::group::barrier();""",
]
CONDITIONAL = [
    *STRAIGHT,
    """if (table[{k}] > {shift}) {{
    tile[t] = {x};
    kiln::group::barrier();
    {y} += tile[(t + {shift}) % 64];
    kiln::group::barrier();
  }}""",
]

KINDS = {
    "straight": STRAIGHT,
    "branches": BRANCHING,
    "barriers": COOPERATING,
    "conditional-barriers": CONDITIONAL,
}


def source(kind: str, line_count: int) -> str:
    choose = random.Random(1)
    lines: list[str] = []
    while len(lines) < line_count:
        x, y = choose.sample("abcd", 2)
        step = choose.choice(KINDS[kind]).format(
            x=x, y=y, k=len(lines) + 1, shift=choose.randint(1, 20), real=choose.randint(1, 999) / 1000
        )
        lines += f"  {step}".split("\n")
    if "barriers" in kind:
        place = "const int t = kiln::group::index().x, i = kiln::grid::global_index().x;"
        start = START.format(index="", place=place + "\n  auto tile = kiln::shared_array<float, 64>();")
        end = END.format(extent="kiln::Groups{1, 64}")
    else:
        start, end = START.format(index="kiln::Index1D i, ", place=""), END.format(extent="1 << 20")
    return start + "\n".join(lines) + "\n" + end
