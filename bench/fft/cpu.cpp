// Times Fourier transforms on cpu, beside FFTW's measured plans with as many threads.

#include <fftw3.h>

#include <algorithm>
#include <complex>
#include <cstdio>
#include <memory>
#include <type_traits>
#include <vector>

#include "../harness/program.hpp"
#include "compare.hpp"

namespace bench {
namespace {

const std::vector<Problem> problems{
    {"4096 of 1024", {1024}, 4096},
    {"2048 x 2048", {2048, 2048}},
    {"128 x 128 x 128", {128, 128, 128}},
    {"One of 2^20", {1 << 20}},
    {"4096 of 1000", {1000}, 4096},
    {"1024 of 1009, a prime", {1009}, 1024},
    {.title = "128 x 128 x 128, doubles", .lengths = {128, 128, 128}, .is_double = true},
    {.title = "2048 x 2048, real", .lengths = {2048, 2048}, .is_real = true},
    {.title = "256 x 256", .lengths = {256, 256}, .is_in_mean = false},
    {.title = "One of 100,003, a prime", .lengths = {100'003}, .is_in_mean = false},
    {.title = "One of 1024", .lengths = {1024}, .is_in_mean = false},
};

/// FFTW has the same functions for each precision, under two prefixes.
template <class T>
constexpr auto either(auto for_floats, auto for_doubles) {
  if constexpr (std::is_same_v<T, float>) {
    return for_floats;
  } else {
    return for_doubles;
  }
}

template <class T>
std::shared_ptr<T> aligned_array(std::size_t count) {
  return {static_cast<T*>(fftw_malloc(count * sizeof(T))), fftw_free};
}

template <class T>
Peer<T> plan_with_fftw(const Problem& problem, const std::vector<T>& numbers) {
  using Pair = T[2];
  const int count = problem.batch * problem.spectrum_size();
  const auto in = aligned_array<T>(numbers.size());
  const auto out = aligned_array<std::complex<T>>(count);
  const auto make = [&](auto planner, auto* from, auto... sign) {
    return planner(static_cast<int>(problem.lengths.size()), problem.lengths.data(), problem.batch,
                   from, nullptr, 1, problem.size(), reinterpret_cast<Pair*>(out.get()), nullptr, 1,
                   problem.spectrum_size(), sign..., FFTW_MEASURE);
  };
  const std::shared_ptr<std::conditional_t<std::is_same_v<T, float>, fftwf_plan_s, fftw_plan_s>>
      plan(problem.is_real
               ? make(either<T>(fftwf_plan_many_dft_r2c, fftw_plan_many_dft_r2c), in.get())
               : make(either<T>(fftwf_plan_many_dft, fftw_plan_many_dft),
                      reinterpret_cast<Pair*>(in.get()), FFTW_FORWARD),
           either<T>(fftwf_destroy_plan, fftw_destroy_plan));
  std::ranges::copy(numbers, in.get());  // Planning overwrites it.
  return {{.call = [plan, in] { either<T>(fftwf_execute, fftw_execute)(plan.get()); },
           .prepare = let_threads_settle},
          [out, count] { return std::vector(out.get(), out.get() + count); }};
}

bool run() {
  kiln::Accelerator cpu =
      kiln::Context().create_accelerator(kiln::Backend::cpu, {.checked = false});
  const int threads = cpu.device().properties().compute_units;
  std::printf("%s\nPeer: %s, on %d threads\n", to_string(cpu.device()).c_str(), fftw_version,
              threads);
  fftw_init_threads();
  fftwf_init_threads();
  fftw_plan_with_nthreads(threads);
  fftwf_plan_with_nthreads(threads);
  const auto make_peer = [](const Problem& problem, const auto& in) {
    return plan_with_fftw(problem, in.download());
  };
  return compare_all(cpu, problems, make_peer, {.calls = 5, .warm_ups = 2, .samples = 9});
}

}  // namespace
}  // namespace bench

int main() { return bench::exit_status(bench::run); }
