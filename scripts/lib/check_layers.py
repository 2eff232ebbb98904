#!/usr/bin/env python3
"""Checks that the includes between the folders of src/ point one way.

It fails on a cycle between folders, on a back end that includes another, and on an include of a
back end by the code that must work with all of them. A folder named for a platform, such as `native`,
holds that platform's part of its parent, and counts as that parent.

usage: check_layers.py ROOT
"""

import os
import re
import sys
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]+)"')
SOURCE_SUFFIXES = {".cpp", ".def", ".hpp"}
PLATFORMS = {"browser", "linux", "native", "windows"}

# A back end has a folder of its name in these: its driver in the first, its compiler in the second.
BACK_END_HOMES = {"backends", "targets"}
# These reach a back end only through the interfaces in src/runtime.
INDEPENDENT_OF_BACK_ENDS = {"algorithms", "mpi", "presenter", "runtime"}

Folder = tuple[str, ...]


def folder_of(file: Path) -> Folder:
    return tuple(part for part in file.parent.parts if part not in PLATFORMS)


@dataclass(frozen=True)
class Include:
    """One #include line. Both paths are relative to src/."""

    file: Path
    line: int
    header: Path

    def __str__(self) -> str:
        return f"src/{self.file}:{self.line}: includes {self.header}"


Graph = dict[Folder, dict[Folder, list[Include]]]


def find_includes(src: Path) -> Iterator[Include]:
    """Those that lead to another file of src/, sought beside the file first as a compiler would."""
    for file in sorted(src.rglob("*")):
        if file.suffix not in SOURCE_SUFFIXES:
            continue
        for line, text in enumerate(file.read_text().splitlines(), start=1):
            if not (match := INCLUDE.match(text)):
                continue
            candidates = (Path(os.path.normpath(base / match[1])) for base in (file.parent, src))
            header = next((path for path in candidates if path.is_file()), None)
            if header and header.is_relative_to(src):
                yield Include(file.relative_to(src), line, header.relative_to(src))


def graph_of(includes: Iterable[Include]) -> Graph:
    graph: Graph = defaultdict(lambda: defaultdict(list))
    for include in includes:
        user, used = folder_of(include.file), folder_of(include.header)
        if user != used:
            graph[user][used].append(include)
    return graph


def shortest_path(graph: Graph, start: Folder, goal: Folder) -> list[Folder] | None:
    """The folders on the way, with both ends."""
    paths = {start: [start]}
    pending = deque([start])
    while pending and goal not in paths:
        folder = pending.popleft()
        for used in graph.get(folder, {}):
            if used not in paths:
                paths[used] = [*paths[folder], used]
                pending.append(used)
    return paths.get(goal)


def edges_of(cycle: list[Folder]) -> list[tuple[Folder, Folder]]:
    return list(zip(cycle, [*cycle[1:], cycle[0]], strict=True))


def find_cycles(graph: Graph) -> Iterator[list[Folder]]:
    """Shortest first. One wrong include can close many, so those given have no edge in common."""
    ways_back = (shortest_path(graph, used, user) for user, uses in graph.items() for used in uses)
    reported: set[tuple[Folder, Folder]] = set()
    for cycle in sorted(filter(None, ways_back), key=lambda way: (len(way), way)):
        if reported.isdisjoint(edges_of(cycle)):
            reported.update(edges_of(cycle))
            yield cycle


def describe_cycle(graph: Graph, cycle: list[Folder]) -> str:
    names = " -> ".join("/".join(("src", *folder)) for folder in [*cycle, cycle[0]])
    includes = (f"  {include}" for user, used in edges_of(cycle) for include in graph[user][used])
    return "\n".join([f"these folders form a cycle: {names}", *includes])


def find_back_ends(src: Path) -> set[str]:
    """A folder of src/backends that has no driver holds code that back ends share."""
    home = src / "backends"
    return {driver.relative_to(home).parts[0] for driver in home.glob("*/**/driver.hpp")}


def back_end_of(file: Path, back_ends: set[str]) -> str | None:
    home, name, *_ = (*file.parts, "")
    return name if home in BACK_END_HOMES and name in back_ends else None


def check_back_ends(includes: Iterable[Include], back_ends: set[str]) -> Iterator[str]:
    for include in includes:
        user, used = back_end_of(include.file, back_ends), back_end_of(include.header, back_ends)
        part = include.file.parts[0]
        if user and used and user != used:
            yield f"{include}, but {user} may not use the {used} back end. Move what both need out of it"
        elif part in INDEPENDENT_OF_BACK_ENDS and (used or include.header.parts[0] == "backends"):
            yield f"{include}, but {part} may not use a back end. Go through runtime/backend.hpp"


def main(root: Path) -> int:
    src = root.resolve() / "src"
    includes = list(find_includes(src))
    if not includes:
        sys.exit(f"{src} has no C++ sources. Give the root of a checkout")
    graph = graph_of(includes)
    problems = [describe_cycle(graph, cycle) for cycle in find_cycles(graph)]
    problems += check_back_ends(includes, find_back_ends(src))
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1])))
