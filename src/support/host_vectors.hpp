#pragma once

#include <cstdint>

namespace kiln {

/// How many floats the host's widest vectors hold.
inline std::uint32_t host_vector_lanes() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) return 16;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 8;
#endif
  return 4;
}

}  // namespace kiln
