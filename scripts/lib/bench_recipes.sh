# shellcheck shell=bash disable=SC2154 # It shares variables with scripts/bench and setup.sh.
# The benchmarks of scripts/bench. A recipe gets the command line's arguments, and these variables:
#   $arch, $output, $lines  the options. With no NVIDIA GPU and no --arch, $arch is empty.
#   $folder, $program       where to put what --output keeps, and the benchmark's own name in there
#   $scratch                a folder that is removed afterwards

# shellcheck source=scripts/lib/bench_steps.sh
source "$kiln_root/scripts/lib/bench_steps.sh"
# shellcheck source=scripts/lib/bench_cpu.sh
source "$kiln_root/scripts/lib/bench_cpu.sh"

benchmark gpu "--arch --output" "WORKLOAD ..." \
  "kernels on cuda, or the back end that KILN_BACKEND names, beside nvcc's"
recipe_gpu() {
  need_nvidia_gpu
  compile_cuda "$sources"/{*,workloads/*}.cu
  compile_one_source_for_cuda
  build_program "$sources"/{*,workloads/*,one_source/*,one_source/kernels/*}.cpp
  run "$program" "$@"
}

benchmark webgpu "--arch --output" "WORKLOAD ..." \
  "nine kernels on webgpu, beside hand-written WGSL and nvcc"
recipe_webgpu() {
  need_nvidia_gpu
  need_wgpu quietly
  [[ -n ${KILN_WGPU_ROOT:-} ]] || fail "webgpu needs wgpu-native 27; set KILN_WGPU_ROOT to its folder"
  compile_cuda "$sources"/{peer,workloads/{mandelbrot,saxpy,sgemm}}.cu
  compile_one_source_for_cuda
  build_program "$sources"/{*,workloads/{mandelbrot,saxpy,sgemm},one_source/{*,kernels/*},webgpu/*}.cpp \
    -DBENCH_SHADERS \
    -isystem "$KILN_WGPU_ROOT/include" "-L$kiln_build/lib" -lwgpu_native "-Wl,-rpath,\$ORIGIN:$kiln_build/lib"
  run "$program" "$@"
}

benchmark webgl "--arch --output" "WORKLOAD ..." \
  "mandelbrot and saxpy on webgl, beside hand-written GLSL and nvcc, and scatter alone"
recipe_webgl() {
  need_nvidia_gpu
  compile_cuda "$sources"/{peer,workloads/{mandelbrot,saxpy}}.cu
  build_program "$sources"/{*,workloads/{mandelbrot,saxpy},webgl/*}.cpp -DBENCH_SHADERS -lEGL -lGLESv2
  run "$program" "$@"
}

benchmark cpu --output "WORKLOAD ..." "kernels on cpu, beside OpenMP loops, ISPC and PoCL"
recipe_cpu() { compare_with_cpu_peers "$@"; }

benchmark no-module --output "" "kernels on cpu with kiln's own compiler, beside the CPU module's"
recipe_no_module() {
  build_program "$sources/no_module/main.cpp"
  run "$program"
}

benchmark wasm "" "" "Mandelbrot on wasm beside a plain loop, and a small launch, in headless Chromium"
recipe_wasm() { run_in_page "$sources/wasm/main.cpp" -O3 -msimd128; }

benchmark coarsening --output "" \
  "small kernels with and without coarsening, on the back end that KILN_BACKEND names"
recipe_coarsening() {
  build_program "$sources/coarsening/main.cpp"
  run "$program"
}

benchmark reproducible --output "" \
  "kernels with and without reproducible maths, on the back end that KILN_BACKEND names"
recipe_reproducible() {
  build_program "$sources/reproducible/main.cpp"
  run "$program"
}

benchmark algorithms "--arch --output" "PART ..." \
  "copy, folds, floats, sorts, merge-sorts, merges, bounds, segment-sorts and top-k on the back end
      that KILN_BACKEND names; on cuda, beside CUB"
recipe_algorithms() {
  compile_cuda "$sources"/algorithms/*.cu
  build_program "$sources"/algorithms/{gpu,ordering}.cpp
  run "$program" "$@"
}

benchmark solvers "--arch --output" "PART ..." \
  "folds, selections, segments, sparse and solver on cuda, beside CUB, cuSPARSE and cuBLAS"
recipe_solvers() {
  compile_cuda "$sources"/solvers/*.cu
  cuda_inputs+=(-lcusparse -lcublas)
  build_program "$sources/solvers/main.cpp"
  run "$program" "$@"
}

benchmark algorithms-cpu --output "PART ..." \
  "sort, merge-sort, folds and histogram on cpu, beside std::execution and OpenMP"
recipe_algorithms_cpu() {
  need_packages libomp-22-dev libtbb-dev
  build_program "$sources/algorithms/cpu.cpp" -O3 -march=native -fopenmp -ltbb
  # This gives the peers the large pages that kiln's buffers have.
  run env "$brief_polling" GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "$program" "$@"
}

benchmark algorithms-wasm "" "" "the algorithms on wasm beside the standard library, in headless Chromium"
recipe_algorithms_wasm() { run_in_page "$sources/algorithms/wasm.cpp" -O3 -msimd128; }

benchmark matmul "--arch --output" "PART ..." \
  "squares, shapes, fused, portable and attention on an NVIDIA GPU, beside cuBLAS"
recipe_matmul() {
  local toolkit
  need_nvidia_gpu
  toolkit=$(cuda_toolkit)
  build_program "$sources/matmul/gpu.cpp" -isystem "$toolkit/include" "-L$toolkit/lib64" -lcudart_static -lrt -lcublas
  run "$program" "$@"
}

benchmark matmul-cpu --output "" "matrix products on cpu, beside OpenBLAS"
recipe_matmul_cpu() {
  need_packages libopenblas-dev
  build_program "$sources/matmul/cpu.cpp" -lopenblas
  # The peer's threads then stop polling before kiln's turn, and it has the same large pages.
  run env OPENBLAS_THREAD_TIMEOUT=20 GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "$program"
}

benchmark matmul-wasm "" "" "matrix products on wasm, beside Eigen's, in headless Chromium"
recipe_matmul_wasm() { run_in_page "$sources/matmul/wasm.cpp" -O3 -msimd128 -isystem /usr/include/eigen3; }

benchmark fft "--arch --output" "" "Fourier transforms on cuda, beside cuFFT"
recipe_fft() {
  need_nvidia_gpu
  compile_cuda "$sources/fft/cufft.cu"
  cuda_inputs+=(-lcufft)
  build_program "$sources/fft/gpu.cpp"
  run "$program"
}

benchmark fft-cpu --output "" "Fourier transforms on cpu, beside FFTW"
recipe_fft_cpu() {
  need_packages libfftw3-dev
  build_program "$sources/fft/cpu.cpp" -lfftw3{,f}_threads -lfftw3{,f}
  # This gives the peer the large pages that kiln's buffers have.
  run env GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "$program"
}

benchmark fft-wasm "" "" "Fourier transforms on wasm, beside those of Eigen, in headless Chromium"
recipe_fft_wasm() { run_in_page "$sources/fft/wasm.cpp" -O3 -msimd128 -isystem /usr/include/eigen3; }

benchmark mpi --output "RANKS ..." \
  "heat diffusion and a sort on each number of ranks, by default 1 and 2, with a core for each"
recipe_mpi() {
  local ranks
  for ranks; do need_count "$ranks" ranks; done
  need_packages python3
  need_mpi
  need_toolchain
  with_kilnc "$sources/mpi/scaling.cpp" -o "$folder/scaling"
  cp "$sources/mpi/compare.py" "$folder"
  run python3 "$folder/compare.py" "$@"
}

benchmark replay "--arch --output" "" \
  "small launches, their replay, and allocation; with an NVIDIA GPU, beside CUDA's own graphs"
recipe_replay() {
  if [[ -n $arch ]]; then compile_cuda "$sources"/{peer,replay/cuda_ways}.cu; fi
  build_program "$sources/replay/main.cpp" ${arch:+-DBENCH_CUDA}
  run "$program"
}

benchmark page-launch "" "" "the host's time for a launch on webgpu beside JavaScript's, in headless Chromium"
recipe_page_launch() {
  run_in_page "$sources/webgpu/browser/launch.cpp" --js-library "$sources/webgpu/browser/launch.js"
}

benchmark javascript "" "" \
  "the npm package's download, first result and launches, beside TypeGPU, jax-js and plain WebGPU"
recipe_javascript() {
  need_emscripten || fail "building a page needs $browser_advice"
  need_browser
  need_toolchain
  build_npm_package
  node "$sources/javascript/measure.mjs" "$kiln_build"
}

benchmark soak --output "" "memory over a million launches, each on a new buffer"
recipe_soak() {
  build_program "$sources/soak/main.cpp"
  run "$program"
}

benchmark start "--arch --output" SAMPLES \
  "from the start of a process to its first result; with an NVIDIA GPU, beside nvcc's build"
recipe_start() {
  need_count "${*:-1}" samples
  build_program "$sources/start/main.cpp"
  with_kilnc "$sources/start/with_kiln.cpp" -o "$folder/with_kiln"
  if [[ -n $arch ]]; then with_nvcc "$sources/start/with_cuda.cu" -o "$folder/with_cuda"; fi
  run "$program" "$@"
}

benchmark link "" "" "the link of a program with ten small kernels, with kilnc and without"
recipe_link() {
  build_program "$sources/link/main.cpp"
  cp "$sources/link/ten_kernels.cpp" "$scratch/app.cpp"
  env --chdir "$scratch" "KILN_BUILD=$kiln_build" "$program"
}

benchmark growth --lines "KIND ..." \
  "compile time and memory for a long kernel and one ten times as long, of the kinds straight,
      branches, barriers and conditional-barriers"
recipe_growth() {
  need_count "$lines" lines
  need_packages python3
  need_toolchain
  python3 -B "$sources/growth/measure.py" "$kilnc" "$scratch" "$lines" "$@"
}

benchmark download "" "" "the size of a page with one kernel"
recipe_download() {
  need_emscripten || fail "building a page needs $browser_advice"
  need_toolchain
  build_for_browser kiln_toolchain
  echo "| Page, in KB after gzip | Wasm | JavaScript | With webgpu's compiler | With webgl's | With wasm's |"
  echo "|---|--:|--:|--:|--:|--:|"
  weigh_page "saxpy"
  weigh_page "\`pow\` and \`sin\` of floats" -DWITH_MATHS
  weigh_page "\`pow\` and \`sin\` of doubles" -DWITH_MATHS -DWITH_DOUBLES
  weigh_page "saxpy, and \`std::cout\` in place of \`printf\`" -DWITH_STREAMS
}

# weigh_page TITLE FLAG...
weigh_page() {
  "$kilnc" em++ -O2 "${@:2}" "$sources/download/one_kernel.cpp" -o "$scratch/page.js"
  local wasm script backend totals=
  wasm=$(kilobytes "$scratch/page.wasm")
  script=$(kilobytes "$scratch/page.js")
  for backend in webgpu webgl wasm; do
    totals+=" $((wasm + script + $(kilobytes "$scratch/page.for-$backend.wasm"))) |"
  done
  echo "| $1 | $wasm | $script |$totals"
}

kilobytes() { echo $((($(gzip --stdout "$1" | wc --bytes) + 500) / 1000)); }

benchmark chart "" "" "draws a table: scripts/bench gpu | scripts/bench chart > docs/speed.svg"
recipe_chart() { python3 "$sources/chart.py"; }
