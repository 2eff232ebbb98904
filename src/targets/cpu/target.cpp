#include "targets/cpu/target.hpp"

#include "support/host_vectors.hpp"

namespace kiln::cpu {
namespace {

constexpr std::uint32_t sse_lanes = 4;
constexpr std::uint32_t avx2_lanes = 8;

bool host_fuses() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("fma");
#else
  return true;
#endif
}

bool host_converts_halves() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("f16c");
#else
  return true;
#endif
}

passes::VectorTarget vectors_of(std::uint32_t lanes) {
  return {.lanes = lanes,
          .has_masked_accesses = lanes >= avx2_lanes,
          .has_cheap_shuffles = true,
          .joins_registers = lanes >= avx2_lanes,  // Or each access would take 32 branches.
          .vectorizes_simple_loops = true};
}

}  // namespace

Target host_target() {
  return {vectors_of(host_vector_lanes()), "", host_fuses(), host_converts_halves()};
}

Target target_with_lanes(std::uint32_t lanes) {
  Target target{vectors_of(lanes), "", host_fuses(), host_converts_halves()};
  target.vectors.ignores_cost = true;
  if (lanes > 1 && lanes < host_vector_lanes()) {
    target.processor = lanes == sse_lanes ? "x86-64-v2" : "x86-64-v3";
    target.converts_halves = target.fuses = lanes != sse_lanes;
  }
  return target;
}

}  // namespace kiln::cpu
