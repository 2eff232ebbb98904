#include <cufftXt.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "cufft.hpp"

namespace bench {
namespace {

void check(cufftResult result) {
  if (result != CUFFT_SUCCESS) throw std::runtime_error("cuFFT's error " + std::to_string(result));
}

struct Plan {
  cufftHandle handle = 0;

  ~Plan() { cufftDestroy(handle); }
};

}  // namespace

int cufft_version() {
  int version = 0;
  check(cufftGetVersion(&version));
  return version;
}

Run plan_with_cufft(const Problem& problem, CUstream_st* stream, void* in, void* out) {
  const cufftType type = problem.is_real ? (problem.is_double ? CUFFT_D2Z : CUFFT_R2C)
                                         : (problem.is_double ? CUFFT_Z2Z : CUFFT_C2C);
  std::vector<int> lengths = problem.lengths;
  const auto plan = std::make_shared<Plan>();
  check(cufftPlanMany(&plan->handle, static_cast<int>(lengths.size()), lengths.data(), nullptr, 1,
                      0, nullptr, 1, 0, type, problem.batch));
  check(cufftSetStream(plan->handle, stream));
  return [=] { check(cufftXtExec(plan->handle, in, out, CUFFT_FORWARD)); };
}

}  // namespace bench
