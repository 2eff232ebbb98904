#!/usr/bin/env bash
# The part of scripts/lint that runs ruff and mypy, on each Python file that unlinted_python.txt does not list.
set -euo pipefail
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "$(readlink -f "$0")")/setup.sh"
cd "$kiln_root"

folder=ruff-0.16-mypy-2.3
if need_conda_packages $folder ruff=0.16 mypy=2.3 python=3.11; then
  PATH=$kiln_tools/$folder/bin:$PATH
elif ! command -v ruff >/dev/null || ! command -v mypy >/dev/null; then
  advice="ruff and mypy. Put them on PATH, or $how_to_get_conda."
  [[ ${CI:-} != true ]] || fail "checking Python needs $advice"
  say "leaving out Python, for want of $advice"
  exit
fi

python_files() {
  find . \( -path './build*' -o -path './.*' -o -name node_modules \) -prune -o -type f \
    \( -name '*.py' -o -executable -exec sed --quiet '/^#!.*python/q0; q1' {} \; \) -printf '%P\n' |
    grep --invert-match --line-regexp --fixed-strings --file scripts/lib/unlinted_python.txt
}

mapfile -t files < <(python_files)
status=0
ruff check --quiet --no-cache "${files[@]}" || status=1
ruff format --quiet --no-cache --diff "${files[@]}" || status=1
# One at a time, since scripts in two folders may have the same name.
for file in "${files[@]}"; do
  [[ $file == tests/* ]] || mypy --cache-dir "$kiln_build/mypy" "$file" || status=1
done
exit $status
