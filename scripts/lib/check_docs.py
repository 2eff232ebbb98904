#!/usr/bin/env python3
"""Checks that the manual's links lead somewhere, and that its reference has every public name.

usage: check_docs.py ROOT
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

FENCED = re.compile(r"^ *```.*?^ *```", re.M | re.S)
CODE_SPAN = re.compile(r"`([^`\n]*)`")
HEADING = re.compile(r"^#+ (.*)", re.M)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]*))?\)")

NO_CODE = re.compile(
    r'^ *#(?:\\\n|[^\n])*|"(?:\\.|[^"\\\n])*"|(?<!\w)\'(?:\\.|[^\'\\\n])\'|//[^\n]*|/\*.*?\*/|\[\[.*?\]\]', re.M | re.S
)
DECLARING_MACRO = re.compile(r"^KILN_\w+\((\w+).*", re.M)
INTERNAL = {"detail", "runtime"}
FOR_THE_COMPILER = {"get_return_object"}


def prose_of(page: Path) -> str:
    """Its text with the blocks of code blank, so that lines keep their numbers."""
    return FENCED.sub(lambda block: "\n" * block[0].count("\n"), page.read_text())


def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them, which numbers a heading that repeats."""
    anchors: set[str] = set()
    for heading in HEADING.findall(prose_of(page)):
        anchor = plain = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{plain}-{repeats}"
        anchors.add(anchor)
    return anchors


def broken_links(page: Path) -> Iterator[str]:
    for number, line in enumerate(prose_of(page).splitlines(), 1):
        for path, anchor in LINK.findall(CODE_SPAN.sub("", line)):
            target = page.parent / path if path else page
            if not target.exists():
                yield f"{page}:{number}: there is no {path}"
            elif anchor and target.suffix == ".md" and anchor not in anchors_of(target):
                yield f"{page}:{number}: {target.name} has no heading for #{anchor}"


def collapsed(code: str, brackets: str, mark: str) -> str:
    """Puts `mark` in the place of each outermost pair of brackets."""
    opening, closing = map(re.escape, brackets)
    count = 1
    while count:
        code, count = re.subn(f"{opening}[^{opening}{closing}]*{closing}", mark, code)
    return code


def declarations_in(code: str) -> Iterator[tuple[str, str | None]]:
    """Gives the start of each, without template arguments, and what it has in braces."""
    start = opened = depth = 0
    for mark in re.finditer(r"[{};]", code):
        if mark[0] == "{" and depth == 0:
            opened = mark.start()
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth == 0:
            has_body = mark[0] == "}"
            head = code[start : opened if has_body else mark.start()]
            yield collapsed(head, "<>", " "), code[opened + 1 : mark.start()] if has_body else None
            start = mark.end()


def names_in(code: str, is_public: bool) -> Iterator[str]:
    """Gives the public names of a namespace or class. `@` stands for whatever was in parentheses."""
    for head, body in declarations_in(code):
        for access in re.findall(r"\b(public|protected|private):", head):
            is_public = access == "public"
        if space := re.search(r"\bnamespace ([\w:]+)", head):
            parts = space[1].split("::")
            if (is_public or parts[0] == "kiln") and INTERNAL.isdisjoint(parts):
                yield from names_in(body or "", True)
        elif not is_public or re.search(r"\b(operator|friend|static_assert)\b", head):
            continue
        elif alias := re.search(r"\b(?:using|concept) (\w+) =", head):
            yield alias[1]
        elif kind := re.search(r"\b(enum|class|struct)(?: class)? (\w+)", head):
            if body is not None:
                yield kind[2]
                is_enum = kind[1] == "enum"
                yield from re.findall(r"(?:^|,)\s*(\w+)", body) if is_enum else names_in(body, kind[1] == "struct")
        elif "using " not in head and (name := re.search(r"\b(?!requires@)(\w+)\s*(?:@|=|$)", head)):
            yield name[1]


def public_names(header: Path) -> set[str]:
    code = DECLARING_MACRO.sub(r"void \1();", NO_CODE.sub(" ", header.read_text()))
    return set(names_in(collapsed(code, "()", "@"), False)) - FOR_THE_COMPILER


def listed_names(reference: Path) -> dict[str, set[str]]:
    """For each header that a heading names, the words in code under that heading."""
    _, *parts = HEADING.split(prose_of(reference))
    return {
        header: {word for code in CODE_SPAN.findall(text) for word in re.findall(r"\w+", code)}
        for heading, text in zip(parts[::2], parts[1::2])
        for header in re.findall(r"(?:kiln/)?([\w/]+\.hpp)", heading)
    }


def unlisted_names(reference: Path, headers: Path) -> Iterator[str]:
    listed = listed_names(reference)
    for header in sorted(headers.rglob("*.hpp")):
        path = header.relative_to(headers)
        if INTERNAL.isdisjoint(path.parts):
            # A header in a folder may come under the one that gathers the folder.
            words = listed.get(str(path)) or listed.get(f"{path.parent}.hpp", set())
            if missing := public_names(header) - words:
                yield f"{reference}: under a heading for {path}, add {', '.join(sorted(missing))}"


def main(root: Path) -> int:
    pages = sorted([*root.glob("*.md"), *root.glob("docs/**/*.md"), *root.glob("examples/**/*.md")])
    problems = [problem for page in pages for problem in broken_links(page)]
    problems += unlisted_names(root / "docs/reference.md", root / "include/kiln")
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
