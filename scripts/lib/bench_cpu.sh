# shellcheck shell=bash disable=SC2154 # It shares variables with setup.sh.
# `scripts/bench --cpu`: one program for each peer, since two OpenMP run times cannot share one.

cpu_peers=(gcc clang ispc pocl)

workloads_of() {
  case $1 in
    gcc | clang) echo black_scholes launch mandelbrot saxpy stencil ;;
    ispc) echo mandelbrot ;;
    pocl) echo n_body sgemm tiled_sum ;;
  esac
}

# chosen_for PEER [WORKLOAD...]: those of the peer's workloads that are named, or all if none is.
chosen_for() {
  local name
  for name in $(workloads_of "$1"); do
    if (($# == 1)) || [[ " ${*:2} " == *" $name "* ]]; then echo "$name"; fi
  done
}

# link_peer PEER FOLDER OBJECT_OR_FLAG...
link_peer() {
  local name objects=("$2/main.o" "$2/data.o")
  for name in $(workloads_of "$1"); do
    [[ $name == launch ]] || objects+=("$2/$name.o") # That one is in saxpy.cpp.
  done
  quietly "$kiln_build/bin/kilnc" clang++-22 "${objects[@]}" "${@:3}" -o "$2/bench-$1"
}

# build_peer PEER FOLDER: fails if the peer cannot be had.
build_peer() {
  local sources=$kiln_root/bench/cpu object=$2/$1.o memory=$2/host_memory.o
  local flags=(-std=c++20 -O3 -march=native -fopenmp -c -o "$object")
  case $1 in
    gcc)
      quietly g++ "${flags[@]}" "$sources/openmp.cpp"
      link_peer "$@" "$object" "$memory" -l:libgomp.so.1
      ;;
    clang)
      quietly clang++-22 "${flags[@]}" "$sources/openmp.cpp"
      link_peer "$@" "$object" "$memory" -fopenmp
      ;;
    ispc)
      need_conda_packages ispc ispc || return
      local ispc=$kiln_tools/ispc/bin/ispc version
      version=$("$ispc" --version | grep --only-matching --max-count=1 '[0-9]*\.[0-9]*\.[0-9]* (' | tr -d ' (')
      quietly "$ispc" -O3 --pic "$sources/mandelbrot.ispc" -o "$2/row.o"
      quietly g++ "${flags[@]}" "-DISPC_VERSION=\"ISPC $version\"" "$sources/ispc.cpp"
      link_peer "$@" "$object" "$2/row.o" "$memory" -l:libgomp.so.1
      ;;
    pocl)
      quietly clang++-22 -std=c++20 -O2 -c "$sources/pocl.cpp" -o "$object"
      link_peer "$@" "$object" -l:libOpenCL.so.1
      ;;
  esac
}

# bench_cpu OUTPUT_FOLDER SCRATCH_FOLDER [WORKLOAD...]: with no output folder, runs the programs.
bench_cpu() {
  local output=$1 scratch=$2 name peer source chosen status=0
  for name in "${@:3}"; do
    [[ -n $(for peer in "${cpu_peers[@]}"; do chosen_for "$peer" "$name"; done) ]] ||
      fail "no peer on the CPU has the workload '$name'; see docs/performance.md"
  done
  need_build_packages
  need_packages g++ libomp-22-dev ocl-icd-libopencl1 pocl-opencl-icd
  build kiln_toolchain
  for source in "$kiln_root"/bench/{*,workloads/*,cpu/host_memory}.cpp; do
    quietly "$kiln_build/bin/kilnc" clang++-22 -std=c++20 -O2 -c "$source" \
      -o "$scratch/$(basename "$source" .cpp).o"
  done

  for peer in "${cpu_peers[@]}"; do
    mapfile -t chosen < <(chosen_for "$peer" "${@:3}")
    ((${#chosen[@]} > 0)) || continue
    if ! build_peer "$peer" "$scratch"; then
      say "ISPC is left out; $how_to_get_conda."
    elif [[ -n $output ]]; then
      install -D "$scratch/bench-$peer" "$output/bench-$peer"
    else
      # Left alone, Clang's threads would poll for 200 ms, all through kiln's turn.
      KMP_BLOCKTIME=5 "$scratch/bench-$peer" "${chosen[@]}" || status=$?
      echo
    fi
  done
  return $status
}
