"""Gathers the C++ of the manual and the examples into two files, which are cheap to compile.

usage: extract.py OUTPUT_DIRECTORY FILE ...

programs.inc gets each .cpp file, and each block of a .md file that has an #include and a main. Each
lies in a namespace of its own, and `programs` lists them. fragments.cpp gets the other blocks.
"""

import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"(?:<!-- given:(?P<given>(?:(?!-->).)*)-->\s*)?^ *```cpp\n(?P<code>.*?)^ *```", re.M | re.S)
INCLUDE = re.compile(r"^ *#include.*$", re.M)
NO_CODE = re.compile(r'R"\(.*?\)"|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\'|//[^\n]*|/\*.*?\*/', re.S)
DEFINITION = re.compile(
    r"\s*(?:(?:template|struct|class|enum|using|namespace|constexpr|thread_local|void|TEST)\b"
    r"|(?!(?:for|while|if|else|switch|catch)\b)[^=(){}]+\s\w+\(.*\)[\s\w]*\{.*\}$)",
    re.S,
)
STANDARD_HEADERS = "algorithm array cmath cstdint cstdio functional iostream numeric string vector".split()


@dataclass
class Code:
    path: Path
    line: int
    text: str

    def pasted(self):
        """Errors in it name its own file and line."""
        return f"#line {self.line} {json.dumps(str(self.path))}\n{INCLUDE.sub('', self.text)}\n"


def blocks_in(path):
    """Gives each block, with what its `given` comment declares."""
    text = path.read_text()
    for block in BLOCK.finditer(text):
        yield [Code(path, text.count("\n", 0, max(block.start(part), 0)) + 1, block[part] or "")
               for part in ("given", "code")]


def items_of(code):
    """Splits it into statements and definitions, and tells which are definitions."""
    bare = NO_CODE.sub(lambda found: " " * len(found[0]), INCLUDE.sub(lambda found: " " * len(found[0]), code.text))
    start = depth = 0
    for end, character in enumerate(bare, 1):
        depth += (character in "({") - (character in ")}")
        ends_body = character == "}" and re.match(r" *(\n|$)", bare[end:])
        if (depth == 0 and (character == ";" or ends_body)) or end == len(bare):
            item = Code(code.path, code.line + code.text.count("\n", 0, start), code.text[start:end])
            yield item, bool(DEFINITION.match(bare[start:end]))
            start = end


def fragment(number, given, code):
    def pasted(part, definitions):
        return "".join(item.pasted() for item, is_definition in items_of(part) if is_definition == definitions)

    result = "kiln::Task<>" if "co_await" in pasted(code, False) else "void"
    return (
        f"namespace fragment{number} {{\n{pasted(given, True)}{pasted(code, True)}"
        f"inline {result} statements(kiln::Context& context, kiln::Accelerator& gpu) {{\n"
        f"{pasted(given, False)}{{\n{pasted(code, False)}}}}}}}\n"
    )


def includes(codes):
    return "".join(dict.fromkeys(f"{line}\n" for code in codes for line in INCLUDE.findall(code.text)))


def fragments_file(blocks):
    headers = STANDARD_HEADERS + sorted(f"kiln/{path.name}" for path in (ROOT / "include/kiln").glob("*.hpp"))
    text = "".join(f"#include <{header}>\n" for header in headers)
    text += includes(code for block in blocks for code in block)
    return text + "".join(fragment(number, *block) for number, block in enumerate(blocks))


def programs_file(programs):
    text = includes(programs)
    table = ""
    for number, code in enumerate(programs):
        # A file is included, so that clang-tidy sees it. Its own includes then do nothing.
        body = f'#include "{code.path}"  // NOLINT\n' if code.path.suffix == ".cpp" else code.pasted()
        text += f"namespace program{number} {{\n{body}}}\n"
        name = re.sub(r"\W", "_", code.path.stem + ("" if code.path.suffix == ".cpp" else f"_{code.line}"))
        prints = ", ".join(map(json.dumps, re.findall(r"// Prints: (.*)", code.text)))
        table += f'  {{"{name}", program{number}::main, {{{prints}}}}},\n'
    return f"{text}const std::vector<Program> programs{{\n{table}}};\n"


def write(path, text):
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def main(output, *paths):
    programs = [Code(path, 1, path.read_text()) for path in paths if path.suffix == ".cpp"]
    fragments = []
    for given, code in (block for path in paths if path.suffix == ".md" for block in blocks_in(path)):
        if INCLUDE.search(code.text) and "int main(" in code.text:
            # In a namespace, main is a function like any other, and must return.
            programs.append(Code(code.path, code.line, re.sub(r"\}\s*\Z", "return 0; }", code.text)))
        else:
            fragments.append((given, code))
    write(output / "programs.inc", programs_file(programs))
    write(output / "fragments.cpp", fragments_file(fragments))


if __name__ == "__main__":
    main(*(Path(name).resolve() for name in sys.argv[1:]))
