"""Sorts sources into batches that clang-tidy can read as one file.

Most of its time goes to parsing headers, and a batch parses each of them once. Sources were not written to share a
file, so a batch that fails proves nothing: its suspects are then checked alone.
"""

import re
from dataclasses import dataclass
from pathlib import Path

LARGEST_BATCH = 20

# Namespaces are not indented, so a line that starts in the first column declares something in one.
DECLARED_NAME = re.compile(
    r"^(?:#define (\w+)"
    r"|(?:class|struct|union|enum(?: class)?) (\w+)"
    r"|(?!namespace|using namespace|template|static_assert)[\w\[][^(=\n]*?\s(\w+)(?:[({\[;]| =))",
    re.MULTILINE,
)
USING_DECLARATION = re.compile(r"^\s*using (?:\w*::)+(\w+);", re.MULTILINE)
USING_DIRECTIVE = re.compile(r"^using namespace (?!std::)([\w:]+);", re.MULTILINE)
NOT_CODE = re.compile(r'//.*|^#include .*|"(?:[^"\\\n]|\\.)*"', re.MULTILINE)
UNQUALIFIED_NAME = re.compile(r"(?<!::)(?<![\w.])\w+")
MACRO_BEFORE_INCLUDE = re.compile(r"^#define .*^#include ", re.MULTILINE | re.DOTALL)


def declared_names(text: str) -> set[str]:
    return {"".join(groups) for groups in DECLARED_NAME.findall(text)}


def must_be_alone(text: str) -> bool:
    """A macro may configure a header, and misc-unused-using-decls looks at the main file only."""
    code = NOT_CODE.sub("", text)
    may_be_unused = set(USING_DECLARATION.findall(code)).difference(UNQUALIFIED_NAME.findall(code))
    return bool(may_be_unused or MACRO_BEFORE_INCLUDE.search(text))


@dataclass
class Batch:
    sources: list[Path]
    names: set[str]
    used_namespaces: set[str]

    def has_room_for(self, other: "Batch") -> bool:
        return (
            len(self.sources) < LARGEST_BATCH
            and self.used_namespaces == other.used_namespaces
            and self.names.isdisjoint(other.names)
        )


def into_batches(sources: list[Path]) -> list[list[Path]]:
    """The sources must have the same options. Those in a batch use the same namespaces, and declare different names."""
    alone = []
    batches: list[Batch] = []
    for source in sorted(sources):
        text = source.read_text()
        single = Batch([source], declared_names(text), set(USING_DIRECTIVE.findall(text)))
        if must_be_alone(text):
            alone.append(single)
        elif batch := next((batch for batch in batches if batch.has_room_for(single)), None):
            batch.sources.append(source)
            batch.names |= single.names
        else:
            batches.append(single)
    return [batch.sources for batch in batches + alone]


def text_of(batch: list[Path]) -> str:
    return "".join(f'#include "{source}"  // NOLINT(bugprone-suspicious-include)\n' for source in batch)


def files_named(diagnostics: str, severity: str) -> set[Path]:
    return set(map(Path, re.findall(rf"^(.+?):\d+:\d+: {severity}: ", diagnostics, re.MULTILINE)))


def left_to_check(batch: list[Path], diagnostics: str) -> list[list[Path]]:
    """After a batch has failed: each suspect alone, and the others together unless they were seen to pass."""
    with_errors = files_named(diagnostics, "error")
    named = with_errors.intersection(batch) or files_named(diagnostics, "note").intersection(batch) or set(batch)
    parts = [[source] for source in batch if source in named]
    others = [source for source in batch if source not in named]
    others_passed = with_errors <= named and "[clang-diagnostic-error]" not in diagnostics
    return parts if others_passed or not others else [*parts, others]
