// A kernel with each function of <cmath> that rounds.
#pragma once

#include <array>
#include <cmath>
#include <kiln/kiln.hpp>
#include <string_view>
#include <vector>

#include "conformance/maths/samples.hpp"

namespace kiln::testing {

// The functions that std and MPFR both have under one name.
#define KILN_UNARY_FUNCTIONS(apply)                                                               \
  apply(sqrt) apply(cbrt) apply(exp) apply(exp2) apply(expm1) apply(log) apply(log2) apply(log10) \
      apply(log1p) apply(sin) apply(cos) apply(tan) apply(asin) apply(acos) apply(atan)           \
          apply(sinh) apply(cosh) apply(tanh) apply(asinh) apply(acosh) apply(atanh) apply(erf)   \
              apply(erfc)

struct Reference {
  std::string_view row;
  bool is_binary = false;
};

#define KILN_REFERENCE(name) Reference{#name},
inline const std::array references{KILN_UNARY_FUNCTIONS(KILN_REFERENCE) Reference{"exp10"},
                                   Reference{"tgamma"},
                                   Reference{"lgamma"},
                                   Reference{"rcp"},
                                   Reference{"rsqrt"},
                                   Reference{"x / y", true},
                                   Reference{"hypot", true},
                                   Reference{"pow", true},
                                   Reference{"atan2", true}};

template <class Number>
using Results = std::array<Number, std::tuple_size_v<decltype(references)>>;

#if defined(_WIN32)  // Its C library has no exp10.
inline auto power_of_ten(auto x) { return std::pow(decltype(x){10}, x); }
#else
inline float power_of_ten(float x) { return exp10f(x); }
inline double power_of_ten(double x) { return exp10(x); }
#endif

template <class Float>
Results<Float> results_of(Float x, Float y) {
#define KILN_CALL(name) std::name(x),
  return {KILN_UNARY_FUNCTIONS(KILN_CALL) power_of_ten(x),
          std::tgamma(x),
          std::lgamma(x),
          rcp(x),
          rsqrt(x),
          x / y,
          std::hypot(x, y),
          std::pow(x, y),
          std::atan2(x, y)};
}

/// Stores the results whose index is `part` modulo `parts`. The code of the others is then dead.
template <class Float>
void apply_all(Index1D i, View<const Pair<Float>> in, View<Results<Float>> out,
               Specialized<unsigned> part, Specialized<unsigned> parts) {
  const Results<Float> all = results_of(in[i].x, in[i].y);
#pragma unroll
  for (unsigned index = 0; index < all.size(); ++index) {
    if (index % parts == part) out[i][index] = all[index];
  }
}

/// Reproducible floats together pass the 65,536 instructions that NVIDIA's OpenGL allows.
template <class Float>
unsigned parts_for(const Device& device) {
  if (!needs_short_kernels(device)) return 1;
  return sizeof(Float) == 8 ? 32 : device.properties().kind == DeviceKind::gpu ? 8 : 1;
}

template <class Float>
std::vector<Results<Float>> results_on(Accelerator& device, const std::vector<Pair<Float>>& in) {
  auto out = device.allocate<Results<Float>>(in.size());
  const unsigned parts = parts_for<Float>(device.device());
  for (unsigned part = 0; part < parts; ++part) {
    device.launch<apply_all<Float>>(out.extent(), device.upload(in), out, Specialized(part),
                                    Specialized(parts));
  }
  return out.download();
}

}  // namespace kiln::testing
