# shellcheck shell=bash
# What the scripts share: installing packages, and configuring and building kiln in build/.
# Nothing here reads standard input or writes to standard output.

kiln_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
kiln_build=$kiln_root/build
kiln_browser_build=$kiln_build/browser
kiln_cache=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/kiln
kiln_tools=$kiln_cache/tools

# A checkout at another path, such as CI's next one, then finds the same objects in the cache.
export CCACHE_BASEDIR=$kiln_root
# It needs these to cache what uses precompiled headers: see cmake/precompile.cmake.
export CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_PCH_EXTSUM=1
# On a miss it then runs the compiler once, and not the preprocessor first.
export CCACHE_DEPEND=1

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

# Debian 12 has LLVM 22 only among its security updates, which a minimal system does not list. Prints
# a folder with the system's sources and that one, if it is needed. The system's own stay as they are.
sources_with_security_updates() {
  grep --quiet --no-messages --line-regexp VERSION_CODENAME=bookworm /etc/os-release || return 1
  ! grep --quiet --no-messages --recursive '^[^#]*bookworm-security' /etc/apt/sources.list{,.d} || return 1
  local folder=$kiln_cache/apt-sources
  rm -rf "$folder"
  mkdir -p "$folder"
  find /etc/apt/sources.list.d -mindepth 1 -exec ln --symbolic --target-directory "$folder" {} +
  echo "deb http://deb.debian.org/debian-security bookworm-security main" >"$folder/security-for-kiln.list"
  echo "$folder"
}

install_with_apt() {
  local missing sources apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600)
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "ask an administrator to run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  say "installing ${missing[*]}"
  if sources=$(sources_with_security_updates); then
    say "apt does not list bookworm-security, so this installation adds it for itself"
    apt+=(-o "Dir::Etc::SourceParts=$sources")
  fi
  "${apt[@]}" update >/dev/null </dev/null || say "apt-get update failed; trying the lists at hand"
  quietly "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
}

# Without Debian's package manager, the user installs the equivalents and CMake names what it lacks.
need_packages() {
  command -v dpkg-query >/dev/null || return 0
  [[ -z $(missing_packages "$@") ]] || with_lock "$kiln_cache/apt.lock" install_with_apt "$@"
}

conda_program() { command -v micromamba || command -v mamba || command -v conda; }

install_with_conda() {
  local folder=$kiln_tools/$1
  [[ ! -f $folder/.complete ]] || return 0
  say "installing ${*:2} from conda-forge in $folder"
  rm -rf "$folder"
  quietly "$(conda_program)" create --yes --prefix "$folder" --override-channels \
    --channel conda-forge "${@:2}"
  touch "$folder/.complete"
}

# need_conda_packages FOLDER PACKAGE...: fails, with nothing said, if there is no conda to ask.
need_conda_packages() {
  [[ ! -f $kiln_tools/$1/.complete ]] || return 0
  conda_program >/dev/null || return 1
  with_lock "$kiln_cache/conda.lock" install_with_conda "$@" || exit
}

how_to_get_conda="put micromamba, mamba or conda on PATH, and this script asks conda-forge"

# Gives the desktop's webgpu back end its headers and its library, or says that it is left out.
need_wgpu() {
  local folder=wgpu-native-27
  if [[ -n ${KILN_WGPU_ROOT:-} ]]; then return; fi
  if need_conda_packages $folder wgpu-native=27 webgpu-headers; then
    export KILN_WGPU_ROOT=$kiln_tools/$folder
  elif [[ ${1:-} != quietly ]]; then
    say "webgpu on the desktop is left out, since it needs wgpu-native 27. Set KILN_WGPU_ROOT" \
      "to its folder, or $how_to_get_conda."
  fi
}

need_build_packages() {
  need_packages clang-22 llvm-22-dev libclc-22 lld-22 libclang-rt-22-dev libomp-22-dev cmake ninja-build ccache \
    libfmt-dev libxxhash-dev libzstd-dev zlib1g-dev libstb-dev libglm-dev libeigen3-dev \
    opencl-c-headers libegl-dev libgles-dev libsdl2-dev
  need_wgpu quietly
}

# Vulkan in software, for a machine with no GPU.
need_webgpu_packages() {
  need_packages libvulkan1 mesa-vulkan-drivers
  need_wgpu
}

# Debian's Mesa has no true fma, so kernels get other code on a later one. Sets KILN_LATER_MESA to the
# file that names its Vulkan driver.
need_later_mesa() {
  local folder=mesa-lavapipe-26
  need_conda_packages $folder 'mesa-lavapipe>=26.2,<27' || return
  KILN_LATER_MESA=$(echo "$kiln_tools/$folder"/share/vulkan/icd.d/lvp_icd*.json)
  export KILN_LATER_MESA
}

# OpenCL on the processor, unless the machine has a driver.
need_opencl_packages() {
  compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null || need_packages ocl-icd-libopencl1 pocl-opencl-icd
}

need_webgl_packages() { need_packages libegl1 libegl-mesa0 libgl1-mesa-dri; }

# The next build then has kiln::mpi, even if its folder was configured before MPI was there.
need_mpi() {
  need_packages libopenmpi-dev openmpi-bin
  if command -v mpirun >/dev/null; then
    export KILN_MPI=ON
  else
    say "kiln::mpi is left out, since it needs MPI, and there is no mpirun on PATH"
  fi
}

# What the desktop back end that KILN_BACKEND names needs, beyond the build's packages.
need_for_backend() {
  case ${KILN_BACKEND:-} in
    webgpu) need_webgpu_packages ;;
    webgl) need_webgl_packages ;;
    opencl) need_opencl_packages ;;
  esac
}

need_test_packages() {
  need_build_packages
  need_packages libgtest-dev libgmock-dev libmpfr-dev gdb g++ clang-19 python3 git make meson pkgconf \
    ocl-icd-libopencl1 pocl-opencl-icd wabt xvfb xdotool csmith libcsmith-dev locales
  need_webgpu_packages
  need_webgl_packages
  need_mpi
}

find_nvcc() {
  PATH=${CUDA_PATH:+$CUDA_PATH/bin:}$PATH:/usr/local/cuda/bin command -v nvcc ||
    fail "nvcc was not found; install the CUDA toolkit, or set CUDA_PATH to it"
}

is_cached() { grep --quiet --no-messages --line-regexp "$2" "$1/CMakeCache.txt"; }

# configure FOLDER [OPTION=VALUE...]: does nothing if the folder belongs to this checkout and has
# the options.
configure() {
  local folder=$1 option changes=() cmake=(cmake)
  if [[ ! -f $folder/build.ninja ]] ||
    ! grep --quiet --no-messages --fixed-strings --line-regexp \
      "CMAKE_HOME_DIRECTORY:INTERNAL=$kiln_root" "$folder/CMakeCache.txt"; then
    say "building kiln in $folder, which takes a few minutes the first time"
    changes=(--fresh -G Ninja -DKILN_BUILD_TESTS=OFF)
    if [[ $folder == "$kiln_browser_build" ]]; then
      cmake=(emcmake cmake)
      changes+=(-DCMAKE_BUILD_TYPE=MinSizeRel -DCMAKE_CXX_FLAGS_MINSIZEREL=-Oz)
    else
      changes+=(-DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O2
        -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22)
    fi
    if command -v ccache >/dev/null; then changes+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  fi
  for option in "${@:2}"; do
    if ((${#changes[@]} > 0)) || ! is_cached "$folder" "${option%%=*}:[A-Z]*=${option#*=}"; then
      changes+=("-D$option")
    fi
  done
  ((${#changes[@]} == 0)) || quietly "${cmake[@]}" -S "$kiln_root" -B "$folder" "${changes[@]}"
}

configure_and_build() {
  configure "$1" "${@:3}"
  quietly ninja -C "$1" -j "$(nproc)" "$2"
}

# build_in FOLDER TARGET [OPTION=VALUE...]
build_in() { with_lock "$kiln_build/scripts.lock" configure_and_build "$@"; }

# build TARGET [OPTION=VALUE...]
build() {
  build_in "$kiln_build" "$@" ${KILN_WGPU_ROOT:+"KILN_WGPU_ROOT=$KILN_WGPU_ROOT"} \
    ${KILN_MPI:+"KILN_MPI=$KILN_MPI"}
}

# The options of a build with tests. In CI, a warning is an error.
with_tests=(KILN_BUILD_TESTS=ON)
if [[ ${CI:-} == true ]]; then with_tests+=(KILN_WARNINGS_AS_ERRORS=ON); fi

# shellcheck source=scripts/lib/platforms.sh
source "$kiln_root/scripts/lib/platforms.sh"
# shellcheck source=scripts/lib/browser/setup.sh
source "$kiln_root/scripts/lib/browser/setup.sh"
