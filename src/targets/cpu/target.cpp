#include "targets/cpu/target.hpp"

#include <algorithm>

#include "support/host_vectors.hpp"
#include "targets/cpu/direct/generate.hpp"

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

bool host_suits_direct_code() {
#if defined(__x86_64__)
  return host_vector_lanes() >= avx2_lanes && __builtin_cpu_supports("bmi2");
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

const char* host_level() {
#if defined(__x86_64__)
  return host_vector_lanes() > avx2_lanes ? "x86-64-v4" : "x86-64-v3";
#else
  return "armv8-a";
#endif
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

std::optional<Target> without_llvm(const Target& target) {
  if (!host_suits_direct_code()) return {};
  Target own{direct::vectors_of(std::min(target.vectors.lanes, host_vector_lanes())), "",
             /*fuses=*/true, /*converts_halves=*/false, /*is_direct=*/true};
  own.vectors.ignores_cost = target.vectors.ignores_cost;
  return own;
}

}  // namespace kiln::cpu
