// Times Fourier transforms on cuda, beside cuFFT on the same input and stream.

#include <complex>
#include <cstdio>
#include <kiln/cuda.hpp>
#include <memory>
#include <vector>

#include "../harness/program.hpp"
#include "compare.hpp"
#include "cufft.hpp"

namespace bench {
namespace {

const std::vector<Problem> problems{
    {"65,536 of 1024", {1024}, 65'536},
    {"4096 x 4096", {4096, 4096}},
    {"256 x 256 x 256", {256, 256, 256}},
    {"One of 2^24", {1 << 24}},
    {"65,536 of 1000", {1000}, 65'536},
    {"32,768 of 1009, a prime", {1009}, 32'768},
    {.title = "256 x 256 x 256, doubles", .lengths = {256, 256, 256}, .is_double = true},
    {.title = "4096 x 4096, real", .lengths = {4096, 4096}, .is_real = true},
    {.title = "8 of 1920 x 1080", .lengths = {1080, 1920}, .batch = 8, .is_in_mean = false},
    {.title = "2^20 of 16", .lengths = {16}, .batch = 1 << 20, .is_in_mean = false},
    {.title = "16,384 of 1088, or 17 x 64",
     .lengths = {1088},
     .batch = 16'384,
     .is_in_mean = false},
    {.title = "8192 of 2368, or 37 x 64", .lengths = {2368}, .batch = 8192, .is_in_mean = false},
    {.title = "One of 1,000,003, a prime", .lengths = {1'000'003}, .is_in_mean = false},
    {.title = "One of 1024", .lengths = {1024}, .is_in_mean = false},
};

bool run() {
  kiln::Accelerator gpu =
      kiln::Context().create_accelerator(kiln::Backend::cuda, {.checked = false});
  std::printf("%s\nPeer: cuFFT %d\n", to_string(gpu.device()).c_str(), cufft_version());
  const auto make_peer = [&]<class T>(const Problem& problem, kiln::Buffer<T>& in) {
    const auto out = std::make_shared<kiln::Buffer<std::complex<T>>>(
        gpu.allocate<std::complex<T>>(problem.batch * problem.spectrum_size()));
    const Run run_plan =
        plan_with_cufft(problem, kiln::cuda::native_stream(gpu), kiln::cuda::native_pointer(in),
                        kiln::cuda::native_pointer(*out));
    return Peer<T>{{run_plan, [&] { gpu.synchronize(); }}, [out] { return out->download(); }};
  };
  return compare_all(gpu, problems, make_peer, {.calls = 10, .warm_ups = 2, .samples = 9});
}

}  // namespace
}  // namespace bench

int main() { return bench::exit_status(bench::run); }
