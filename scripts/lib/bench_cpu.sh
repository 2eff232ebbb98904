# shellcheck shell=bash disable=SC2154 # It shares variables with scripts/bench and setup.sh.
# `scripts/bench cpu`: one program for each peer, since two OpenMP run times cannot share one.

cpu_peers=(gcc clang ispc pocl)

# Left alone, the threads of Clang's OpenMP would poll for 200 ms, all through kiln's sample.
brief_polling=KMP_BLOCKTIME=5

# files_of PEER: the files in bench/workloads that it has kernels for.
files_of() {
  case $1 in
    gcc | clang) echo black_scholes mandelbrot saxpy stencil ;;
    ispc) echo mandelbrot ;;
    pocl) echo n_body sgemm tiled_sum ;;
  esac
}

is_openmp() { [[ $1 == gcc || $1 == clang ]]; }

workloads_of() {
  files_of "$1"
  is_openmp "$1" || return 0
  echo launch # It is in saxpy.cpp.
  sed --quiet 's/^ *{"\([a-z0-9_]*\)", ".*/\1/p' "$sources"/one_source/kernels/*.cpp
}

# chosen_for PEER [WORKLOAD...]: those of the peer's workloads that are named, or all if none is.
chosen_for() {
  local name
  for name in $(workloads_of "$1"); do
    if (($# == 1)) || [[ " ${*:2} " == *" $name "* ]]; then echo "$name"; fi
  done
}

# link_peer PEER OBJECT_OR_FLAG...: compiles each file of kiln's side once, for all peers.
link_peer() {
  local file object objects=() files=("$sources"/{main,data}.cpp)
  for file in $(files_of "$1"); do files+=("$sources/workloads/$file.cpp"); done
  if is_openmp "$1"; then files+=("$sources"/one_source/{*,kernels/*}.cpp); fi
  for file in "${files[@]}"; do
    object=$scratch/${file##*/}.o
    [[ -f $object ]] || with_kilnc -c "$file" -o "$object"
    objects+=("$object")
  done
  quietly "$kilnc" clang++-22 "${objects[@]}" "${@:2}" -o "$program-$1"
}

peer_flags=(-std=c++20 -O3 -march=native -fopenmp -c)

# build_openmp_peer PEER COMPILER LIBRARY_FLAG
build_openmp_peer() {
  local file objects=()
  for file in "$sources"/{cpu/openmp,one_source/kernels/*}.cpp; do
    objects+=("$scratch/$1-${file##*/}.o")
    quietly "$2" "${peer_flags[@]}" "$file" -o "${objects[-1]}"
  done
  link_peer "$1" "${objects[@]}" "$scratch/host_memory.o" "$3"
}

# build_peer PEER: fails if the peer cannot be had.
build_peer() {
  local object=$scratch/$1.o memory=$scratch/host_memory.o
  case $1 in
    gcc) build_openmp_peer "$1" g++ -l:libgomp.so.1 ;;
    clang) build_openmp_peer "$1" clang++-22 -fopenmp ;;
    ispc)
      need_conda_packages ispc ispc || return
      local ispc=$kiln_tools/ispc/bin/ispc version
      version=$("$ispc" --version | grep --only-matching --max-count=1 '[0-9]*\.[0-9]*\.[0-9]* (' | tr -d ' (')
      quietly "$ispc" -O3 --pic "$sources/cpu/mandelbrot.ispc" -o "$scratch/row.o"
      quietly g++ "${peer_flags[@]}" "-DISPC_VERSION=\"ISPC $version\"" "$sources/cpu/ispc.cpp" -o "$object"
      link_peer "$1" "$object" "$scratch/row.o" "$memory" -l:libgomp.so.1
      ;;
    pocl)
      quietly clang++-22 -std=c++20 -O2 -c "$sources/cpu/pocl.cpp" -o "$object"
      link_peer "$1" "$object" -l:libOpenCL.so.1
      ;;
  esac
}

# compare_with_cpu_peers [WORKLOAD...]
compare_with_cpu_peers() {
  local all workload peer chosen status=0
  all=$(for peer in "${cpu_peers[@]}"; do chosen_for "$peer"; done | sort --unique | xargs)
  for workload; do
    [[ " $all " == *" $workload "* ]] || fail "no peer on the CPU has the workload '$workload'; choose from $all"
  done
  need_packages g++ libomp-22-dev ocl-icd-libopencl1 pocl-opencl-icd
  need_toolchain
  with_kilnc -c "$sources/cpu/host_memory.cpp" -o "$scratch/host_memory.o"

  for peer in "${cpu_peers[@]}"; do
    mapfile -t chosen < <(chosen_for "$peer" "$@")
    ((${#chosen[@]} > 0)) || continue
    if build_peer "$peer"; then
      run env "$brief_polling" "$program-$peer" "${chosen[@]}" || status=$?
      [[ -n $output ]] || echo
    else
      say "ISPC is left out; $how_to_get_conda."
    fi
  done
  return $status
}
