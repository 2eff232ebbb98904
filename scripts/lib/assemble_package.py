"""Lays out the npm package. Each binary part becomes an ES module that holds it as text, compressed. So
it needs no setting in any bundler or server, and is still downloaded only when it is imported.

usage: assemble_package.py FOLDER VERSION COMPILER_IDENTITY.cpp RUNTIME.js PART...
"""

import base64
import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def write_part(folder: Path, part: Path) -> None:
    """Zopfli writes zlib's format, and a twentieth less of it."""
    compressed = subprocess.run(["zopfli", "--zlib", "--i5", "-c", part], check=True, stdout=subprocess.PIPE).stdout
    text = base64.b64encode(compressed).decode()
    (folder / f"{part.stem}.js").write_text(f"export default '{text}';\n")


def index_of(parts: list[Path], identity: str) -> str:
    """As src/javascript/parts.d.ts declares it."""
    loaders = "".join(f"  '{part.stem}': () => import('./parts/{part.stem}.js'),\n" for part in parts)
    return f"""export const identity = '{identity}';
export const parts = {{
{loaders}}};
export const loadGlue = () => import('./parts/glue.js');
"""


def main(folder: Path, version: str, identity_source: Path, glue: Path, parts: list[Path]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    sources = ROOT / "src/javascript"
    shutil.copytree(sources, folder, ignore=shutil.ignore_patterns("package.json", "parts.d.ts", "description.d.ts"))
    shutil.copy(ROOT / "LICENSE", folder)
    (folder / "parts").mkdir()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda part: write_part(folder / "parts", part), parts))
    (folder / "parts/glue.js").write_text(f"export default function (Module) {{\n{glue.read_text()}\n}}\n")
    (identity,) = re.findall(r'"(\w+)"', identity_source.read_text())
    (folder / "parts.js").write_text(index_of(parts, identity))
    manifest = json.loads((sources / "package.json").read_text()) | {"version": version}
    (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")


if __name__ == "__main__":
    if len(sys.argv) < 6:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]), Path(sys.argv[4]), list(map(Path, sys.argv[5:])))
