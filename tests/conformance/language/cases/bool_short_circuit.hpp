// Short-circuit conditions with side effects, bools kept in arrays, and bool-to-integer conversion.
#pragma once

#include <cstdint>

namespace bool_short_circuit {

struct Probe {
  std::uint32_t bits;
  std::uint32_t log;

  bool test(std::uint32_t id) {
    log = log * 7u + id;
    const bool result = (bits & 1u) != 0;
    bits >>= 1;
    return result;
  }
};

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  Probe probe{data[i], i};
  bool seen[7] = {};
  bool parity = false;
  for (std::uint32_t n = 0; n < 6; ++n) {
    const bool hit =
        (probe.test(1) && probe.test(2)) || (!probe.test(3) && (probe.test(4) || parity));
    if (hit ? probe.test(5) : !parity) seen[(i + n * n) % 7u] = true;
    parity ^= hit;
  }
  std::uint32_t mask = 0;
  std::int32_t balance = 0;
  for (std::uint32_t n = 0; n < 7; ++n) {
    mask = mask * 2u + seen[n];
    balance += -static_cast<std::int32_t>(seen[n]) + 3 * (seen[n] > parity);
  }
  return (std::uint64_t{probe.log} << 32) | (static_cast<std::uint32_t>(balance) << 8) | mask;
}

}  // namespace bool_short_circuit
