# shellcheck shell=bash disable=SC2154,SC2034 # It shares variables with scripts/bench and setup.sh.
# The steps that the recipes of scripts/bench are made of.

sources=$kiln_root/bench
kilnc=$kiln_build/bin/kilnc
cuda_flags=(-std=c++20 --expt-relaxed-constexpr -Xcompiler -fPIC)
cuda_inputs=()

need_toolchain() {
  need_build_packages
  need_for_backend
  build kiln_toolchain
}

# need_count VALUE WHAT
need_count() { [[ $1 =~ ^[1-9][0-9]*$ ]] || fail "'$1' is not a number of $2"; }

need_nvidia_gpu() {
  [[ -n $arch ]] ||
    fail "$name needs an NVIDIA GPU. To build for another machine, give --arch sm_NN and --output FOLDER"
}

with_nvcc() {
  local nvcc
  nvcc=$(find_nvcc)
  need_packages g++ # nvcc's host compiler
  quietly "$nvcc" -O3 "-arch=${arch:-native}" "$@"
}

cuda_toolkit() { dirname "$(dirname "$(readlink -f "$(find_nvcc)")")"; }

# compile_cuda FILE.cu...: build_program then links these, and the CUDA runtime.
compile_cuda() {
  local toolkit
  with_nvcc "${cuda_flags[@]}" --lib "$@" -o "$scratch/peers.a"
  toolkit=$(cuda_toolkit)
  cuda_inputs=("$scratch/peers.a" "-L$toolkit/lib64" -lcudart_static -lrt)
}

# compile_one_source_for_cuda: follows compile_cuda. These stay out of its archive, since no symbol
# would make the linker take them from there.
compile_one_source_for_cuda() {
  local file object
  for file in "$sources"/one_source/kernels/*.cpp; do
    object=$scratch/nvcc-${file##*/}.o
    with_nvcc "${cuda_flags[@]}" --extended-lambda -x cu -c "$file" -o "$object"
    cuda_inputs=("$object" "${cuda_inputs[@]}")
  done
}

with_kilnc() { quietly "$kilnc" clang++-22 -std=c++20 -O2 "$@"; }

# build_program FILE_OR_FLAG...: makes $program.
build_program() {
  need_toolchain
  with_kilnc "$@" "${cuda_inputs[@]}" -o "$program"
}

# run COMMAND...: with --output, prints the command instead.
run() {
  if [[ -n $output ]]; then say "to run it: $*"; else "$@"; fi
}

# run_in_page FILE.cpp FLAG...
run_in_page() { "$kiln_root/scripts/run" --browser "$1" -- "${@:2}"; }
