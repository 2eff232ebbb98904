"""Runs clang-tidy on a checkout's compiled sources, and remembers which of them passed.

usage: run_clang_tidy.py CHECKOUT CACHE_DIRECTORY BUILD_DIRECTORY ... -- [FILE ...]
"""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-22"


def compile_commands(root, builds):
    """The first command for each source that is the project's own and is meant to compile."""
    commands = {}
    for entry in (entry for build in builds for entry in json.loads((build / "compile_commands.json").read_text())):
        source = Path(entry["directory"], entry["file"]).resolve()
        exempt = root / "build" in source.parents or root / "tests/kilnc/programs" in source.parents
        if source.suffix == ".cpp" and root in source.parents and not exempt:
            commands.setdefault(source, entry)
    return commands


@functools.cache
def emscripten_flags(compiler):
    """What em++ adds when it calls Clang: the target and the headers."""
    query = [compiler, "--cflags", "-fwasm-exceptions"]
    flags = subprocess.run(query, capture_output=True, text=True, check=True).stdout
    before = [*shlex.split(flags), "-Wno-unused-command-line-argument"]
    # That check is for statics that may race for want of guards, and a page has one thread.
    return [*(f"--extra-arg-before={flag}" for flag in before), "--checks=-bugprone-dynamic-static-initializers"]


def compiler_words(entry: dict[str, str]) -> list[str]:
    """The command from its compiler on, without precompiled headers."""
    words = shlex.split(entry["command"])
    if "-include-pch" in words:
        at = words.index("-include-pch")
        del words[at : at + 2]
    return words[next(at for at, word in enumerate(words) if "++" in word) :]


def tidy_command(source, entry):
    compiler, *words = compiler_words(entry)
    extra = emscripten_flags(compiler) if compiler.endswith("em++") else []
    return [TIDY, "--quiet", *extra, source, "--", *words[: words.index("-o")]]


def fingerprint(root, source, entry):
    """Covers all that decides the verdict, but not where the checkout is."""
    command = compiler_words(entry)
    command[command.index("-o") + 1] = "-"
    digest = hashlib.sha256()
    # With its includes pasted in and nothing expanded, the text keeps its macros and NOLINTs.
    for query in (
        [*command, "-w", "-E", "-frewrite-includes"],
        [TIDY, "--version"],
        [TIDY, "--dump-config", str(source), "--"],
    ):
        output = subprocess.run(query, cwd=entry["directory"], capture_output=True).stdout
        text = shlex.join(query).encode() + output
        # The version names the host's processor, which has no bearing on the verdict.
        digest.update(text.split(b"\n  Host CPU:")[0].replace(bytes(root), b""))
    return digest.hexdigest()


def check(root, cache, source, entry):
    passed_before = cache / fingerprint(root, source, entry)
    if passed_before.exists():
        return "unchanged"
    result = subprocess.run(tidy_command(source, entry), cwd=entry["directory"], capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
        return "failed"
    passed_before.touch()
    return "passed"


def main(root, cache, builds, chosen):
    commands = compile_commands(root, builds)
    for source in chosen:
        if source not in commands:
            sys.exit(f"kiln: the build does not compile {source}")
    cache.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(lambda source: check(root, cache, source, commands[source]), chosen or commands))
    print("clang-tidy:", ", ".join(f"{verdicts.count(kind)} {kind}" for kind in ("passed", "unchanged", "failed")))
    return 1 if "failed" in verdicts else 0


if __name__ == "__main__":
    split = sys.argv.index("--")
    checkout, cache_directory, *build_directories = map(Path, sys.argv[1:split])
    sys.exit(main(checkout, cache_directory, build_directories, [Path(name).resolve() for name in sys.argv[split + 1 :]]))
