"""Runs clang-tidy on a checkout's compiled sources, and remembers which of them passed.

usage: run_clang_tidy.py CHECKOUT CACHE_DIRECTORY BUILD_DIRECTORY ... -- [FILE ...]
"""

import functools
import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tidy_batches

TIDY = "clang-tidy-22"
CORES = len(os.sched_getaffinity(0))
MOST_CHECKED_ALONE = 24  # Only a source that is checked alone shows that it includes what it uses.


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
    return [*shlex.split(flags), "-Wno-unused-command-line-argument"]


def compiler_words(entry: dict[str, str]) -> list[str]:
    """The command from its compiler on, without precompiled headers."""
    words = shlex.split(entry["command"])
    if "-include-pch" in words:
        at = words.index("-include-pch")
        del words[at : at + 2]
    return words[next(at for at, word in enumerate(words) if "++" in word) :]


def compiler_options(entry):
    compiler, *words = compiler_words(entry)
    return [*(emscripten_flags(compiler) if compiler.endswith("em++") else []), *words[: words.index("-o")]]


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@functools.cache
def configuration(folder, in_page):
    # That check is for statics that may race for want of guards, and a page has one thread.
    changes = ["--checks=-bugprone-dynamic-static-initializers"] if in_page else []
    return output_of(TIDY, "--dump-config", *changes, folder / "any.cpp", "--")


def settings(source, entry):
    """All of clang-tidy's command but the source."""
    in_page = compiler_words(entry)[0].endswith("em++")
    return (f"--config={configuration(source.parent, in_page)}", "--", *compiler_options(entry))


def files_read(commands):
    """The files that each source includes, and itself. A source that does not preprocess is left out."""
    database = [{"directory": entry["directory"], "file": str(source),
                 "arguments": [shutil.which("clang++-22"), *compiler_options(entry), "-c", str(source)]}
                for source, entry in commands.items()]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(database, file)
        file.flush()
        scan = ["clang-scan-deps-22", "-format=experimental-full", "-j", str(CORES), "-compilation-database", file.name]
        units = json.loads(subprocess.run(scan, capture_output=True).stdout)["translation-units"]
    return {Path(command["input-file"]): command["file-deps"] for unit in units for command in unit["commands"]}


@functools.cache
def file_digest(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def fingerprints(root, commands):
    """Each covers all that decides the verdict, but not where the checkout is."""
    # The version names the host's processor, which has no bearing on the verdict.
    version = output_of(TIDY, "--version").split("\n  Host CPU:")[0]
    found = {}
    for source, files in files_read(commands).items():
        text = "\n".join([version, *settings(source, commands[source]), *files, *map(file_digest, files)])
        found[source] = hashlib.sha256(text.replace(str(root), "").encode()).hexdigest()
    return found


def failures(sources, options, directory):
    """Gives those of the sources that fail when they are checked alone, and prints why."""
    if len(sources) == 1:
        result = subprocess.run([TIDY, "--quiet", *sources, *options], cwd=directory, capture_output=True, text=True)
        if result.returncode == 0:
            return []
        print(result.stdout + result.stderr, end="", flush=True)
        return sources
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as batch:
        batch.write(tidy_batches.text_of(sources))
        batch.flush()
        command = [TIDY, "--quiet", batch.name, *options, "-ferror-limit=0"]
        result = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    if result.returncode == 0:
        return []
    parts = tidy_batches.left_to_check(sources, result.stdout)
    return [source for part in parts for source in failures(part, options, directory)]


def jobs(stale, commands, in_batches):
    """Gives the arguments for each call of `failures`, the largest first."""
    alike = defaultdict(list)
    for source in stale:
        alike[settings(source, commands[source]), commands[source]["directory"]].append(source)
    found = [(batch, *key) for key, sources in alike.items()
             for batch in (tidy_batches.into_batches(sources) if in_batches else [[source] for source in sources])]
    return sorted(found, key=lambda job: -len(job[0]))


def main(root, cache, builds, chosen):
    commands = compile_commands(root, builds)
    for source in chosen:
        if source not in commands:
            sys.exit(f"kiln: the build does not compile {source}")
    cache.mkdir(parents=True, exist_ok=True)
    marks = {} if chosen else {source: cache / name for source, name in fingerprints(root, commands).items()}
    sources = chosen or list(commands)
    stale = [source for source in sources if source not in marks or not marks[source].exists()]

    def check(job):
        failed = failures(*job)
        for source in job[0]:
            if source in marks and source not in failed:
                marks[source].touch()
        return len(failed)

    with ThreadPoolExecutor(CORES) as pool:
        failed = sum(pool.map(check, jobs(stale, commands, not chosen and len(stale) > MOST_CHECKED_ALONE)))
    print(f"clang-tidy: {len(stale) - failed} passed, {len(sources) - len(stale)} unchanged, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    split = sys.argv.index("--")
    checkout, cache_directory, *build_directories = map(Path, sys.argv[1:split])
    sys.exit(main(checkout, cache_directory, build_directories, [Path(name).resolve() for name in sys.argv[split + 1 :]]))
