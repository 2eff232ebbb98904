# shellcheck shell=bash
# What the scripts share: installing packages, and configuring and building kiln in build/.
# Nothing here reads standard input or writes to standard output.

kiln_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
kiln_build=$kiln_root/build
kiln_cache=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/kiln

# A checkout at another path, such as CI's next one, then finds the same objects in the cache.
export CCACHE_BASEDIR=$kiln_root

say() { printf 'kiln: %s\n' "$*" >&2; }

fail() {
  say "$*"
  exit 2
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) && return
  printf '%s\n' "$output" >&2
  fail "this command failed: $*"
}

# with_lock FILE COMMAND...: runs the command while no other script holds that file.
with_lock() {
  mkdir -p "$(dirname "$1")"
  (
    flock 9
    "${@:2}" 9>&-
  ) 9>"$1"
}

missing_packages() {
  local states package
  states=$'\n'$(dpkg-query --show --showformat '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
  for package; do
    [[ $states == *$'\n'"$package installed"* ]] || echo "$package"
  done
}

install_with_apt() {
  local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600)
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "ask an administrator to run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  say "installing ${missing[*]}"
  "${apt[@]}" update >/dev/null </dev/null || say "apt-get update failed; trying the lists at hand"
  quietly "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
}

# Without Debian's package manager, the user installs the equivalents and CMake names what it lacks.
need_packages() {
  command -v dpkg-query >/dev/null || return 0
  [[ -z $(missing_packages "$@") ]] || with_lock "$kiln_cache/apt.lock" install_with_apt "$@"
}

need_build_packages() {
  need_packages clang-22 llvm-22-dev libclc-22 lld-22 libclang-rt-22-dev cmake ninja-build ccache \
    libfmt-dev libxxhash-dev libzstd-dev zlib1g-dev libstb-dev libglm-dev libeigen3-dev \
    opencl-c-headers
}

need_test_packages() {
  need_build_packages
  need_packages libgtest-dev libgmock-dev libmpfr-dev gdb g++ python3 \
    ocl-icd-libopencl1 pocl-opencl-icd
}

is_cached() { grep --quiet --no-messages --line-regexp "$1" "$kiln_build/CMakeCache.txt"; }

# configure [OPTION=VALUE...]: does nothing if build/ belongs to this checkout and has the options.
configure() {
  local option changes=()
  if [[ ! -f $kiln_build/build.ninja ]] ||
    ! grep --quiet --no-messages --fixed-strings --line-regexp \
      "CMAKE_HOME_DIRECTORY:INTERNAL=$kiln_root" "$kiln_build/CMakeCache.txt"; then
    say "building kiln in $kiln_build, which takes a few minutes the first time"
    changes=(--fresh -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O2
      -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 -DKILN_BUILD_TESTS=OFF)
    if command -v ccache >/dev/null; then changes+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  fi
  for option; do
    if ((${#changes[@]} > 0)) || ! is_cached "${option%%=*}:[A-Z]*=${option#*=}"; then
      changes+=("-D$option")
    fi
  done
  ((${#changes[@]} == 0)) || quietly cmake -S "$kiln_root" -B "$kiln_build" "${changes[@]}"
}

configure_and_build() {
  configure "${@:2}"
  quietly ninja -C "$kiln_build" -j "$(nproc)" "$1"
}

# build TARGET [OPTION=VALUE...]
build() { with_lock "$kiln_build/scripts.lock" configure_and_build "$@"; }

# build_with_tests TARGET. In CI, a warning is an error.
build_with_tests() {
  local options=(KILN_BUILD_TESTS=ON)
  if [[ ${CI:-} == true ]]; then options+=(KILN_WARNINGS_AS_ERRORS=ON); fi
  build "$1" "${options[@]}"
}
