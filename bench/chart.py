"""Draws the table of `scripts/bench gpu` as a bar chart.

usage: scripts/bench gpu | scripts/bench chart > docs/speed.svg
"""

import itertools
import math
import re
import statistics
import sys
from collections.abc import Iterator
from html import escape

HEADING = re.compile(r"^\| Workload \| kiln \(ms\) \| (\S+) \(ms\) \| Ratio \| Results", re.MULTILINE)
# A workload's name and its two times. A ratio that is outside the mean has parentheses, and does not match.
ITEM = re.compile(r"^\| ([^,|]+)[^|]* \| ([\d.]+) \| ([\d.]+) \| [\d.]+ \|", re.MULTILINE)

# In pixels.
WIDTH = 720
LEFT = 200
RIGHT = 50
TOP = 44
ROW = 24
BAR = 16
BOTTOM = 34

MOST_STEPS = 10  # Along the axis.

INK = "#1f2328"
RULE = "#d0d7de"
KERNEL = "#d9622b"
MEAN = "#57606a"


def label(x: float, y: float, text: str, anchor: str = "start", bold: bool = False) -> str:
    weight = ' font-weight="bold"' if bold else ""
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{weight}>{escape(text)}</text>'


def steps() -> Iterator[float]:
    """Round distances between the axis's numbers: 0.5, 1, 2, 5, 10 and so on."""
    return (size * 10**power for power in itertools.count() for size in (0.5, 1, 2))


def chart(title: str, speeds: list[tuple[str, float]]) -> Iterator[str]:
    """The last bar is the mean. A dark line marks the peer's speed."""
    fastest = max(speed for _, speed in speeds)
    step = next(step for step in steps() if fastest <= MOST_STEPS * step)
    step_count = max(3, math.ceil(fastest / step))
    scale = (WIDTH - LEFT - RIGHT) / (step_count * step)
    end = TOP + ROW * len(speeds)
    yield (f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{end + BOTTOM}" '
           f'font-family="sans-serif" font-size="13" fill="{INK}">')
    yield '<rect width="100%" height="100%" fill="white"/>'
    yield label(LEFT, TOP - 18, title, bold=True)
    for tick in range(step_count + 1):
        x = LEFT + scale * tick * step
        yield f'<path d="M{x:.0f} {TOP - 4}V{end}" stroke="{RULE}"/>'
        yield label(x, end + 18, f"{tick * step:g}", "middle")
    for row, (name, speed) in enumerate(speeds):
        is_mean = row == len(speeds) - 1
        y = TOP + ROW * row
        yield label(LEFT - 8, y + BAR - 3, name, "end", is_mean)
        yield (f'<rect x="{LEFT}" y="{y}" width="{scale * speed:.1f}" height="{BAR}" '
               f'fill="{MEAN if is_mean else KERNEL}"/>')
        yield label(LEFT + scale * max(speed, 1) + 6, y + BAR - 3, f"{speed:.2f}", bold=is_mean)
    yield f'<path d="M{LEFT + scale:.0f} {TOP - 4}V{end}" stroke="{INK}"/>'
    yield "</svg>"


def main() -> None:
    output = sys.stdin.read()
    heading = HEADING.search(output)
    speeds = [(name, float(theirs) / float(ours)) for name, ours, theirs in ITEM.findall(output)]
    if not heading or not speeds:
        sys.exit("bench: the input has no table of workloads; pipe in the output of scripts/bench gpu")
    if "WRONG" in output:
        sys.exit("bench: a workload gave a wrong result, so its time means nothing")
    speeds.sort(key=lambda item: item[1], reverse=True)
    mean = statistics.geometric_mean(speed for _, speed in speeds)
    print("\n".join(chart(f"Times as fast as {heading[1]}", [*speeds, ("Geometric mean", mean)])))


if __name__ == "__main__":
    main()
