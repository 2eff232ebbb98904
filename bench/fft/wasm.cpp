// Times Fourier transforms on one worker of wasm, beside Eigen's port of KISS FFT on the page's
// thread. That has only one dimension.

#include <complex>
#include <cstdio>
#include <memory>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "../harness/program.hpp"
#include "compare.hpp"

namespace bench {
namespace {

const std::vector<Problem> problems{
    {"4096 of 1024", {1024}, 4096},
    {"One of 2^20", {1 << 20}},
    {"4096 of 1000", {1000}, 4096},
    {.title = "2048 of 1024, doubles", .lengths = {1024}, .batch = 2048, .is_double = true},
    {.title = "4096 of 2048, real", .lengths = {2048}, .batch = 4096, .is_real = true},
};

template <class T>
Peer<T> with_eigen(const Problem& problem, const std::vector<T>& numbers) {
  using Fft = Eigen::FFT<T>;
  const auto fft = std::make_shared<Fft>(typename Fft::impl_type(), Fft::HalfSpectrum);
  const auto out =
      std::make_shared<std::vector<std::complex<T>>>(problem.batch * problem.spectrum_size());
  const auto transform = [=] {
    const int length = problem.size();
    for (int line = 0; line < problem.batch; ++line) {
      std::complex<T>* to = &(*out)[line * problem.spectrum_size()];
      if (problem.is_real) {
        fft->fwd(to, &numbers[line * length], length);
      } else {
        fft->fwd(to, reinterpret_cast<const std::complex<T>*>(&numbers[2 * line * length]), length);
      }
    }
  };
  return {{transform}, [out] { return *out; }};
}

bool run() {
  kiln::Accelerator wasm = kiln::Context({.wasm_workers = 1})
                               .create_accelerator(kiln::Backend::wasm, {.checked = false});
  std::printf("%s\n", to_string(wasm.device()).c_str());
  const auto make_peer = [](const Problem& problem, const auto& in) {
    return with_eigen(problem, in.download());
  };
  return compare_all(wasm, problems, make_peer, {.calls = 2, .warm_ups = 3, .samples = 7});
}

}  // namespace
}  // namespace bench

int main() { return bench::exit_status(bench::run); }
