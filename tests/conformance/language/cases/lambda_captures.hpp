// Mutable, nested, generic and returned lambdas capturing values, references, arrays and this.
#pragma once

#include <cstdint>

namespace lambda_captures {

struct Tally {
  std::uint64_t total;
  auto adder() {
    return [this](auto... values) { ((total = total * 113u + values), ...); };
  }
};

template <class F, class G>
inline auto compose(F outer, G inner) {
  return [outer, inner](std::uint32_t value) { return outer(inner(value)); };
}

template <class F>
inline void repeat(std::uint32_t count, F&& body) {
  for (std::uint32_t n = 0; n < count; ++n)
    if (!body(n)) return;
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  Tally tally{i};
  const auto add = tally.adder();
  std::uint8_t taps[3] = {static_cast<std::uint8_t>(i), 129, static_cast<std::uint8_t>(data[i])};
  const auto frozen = [taps](std::uint32_t value) { return value * taps[value % 3u]; };
  const auto live = [&taps](std::uint32_t value) { return value + taps[value % 3u]; };
  const auto both = compose(frozen, live);
  auto next = [cursor = i, data]() mutable { return data[cursor++ & 1023u]; };

  repeat(2u + i % 5u, [&](std::uint32_t n) {
    const std::uint32_t word = next();
    taps[n % 3u] ^= static_cast<std::uint8_t>(word >> 8);
    auto lookahead = next;
    repeat(word & 3u, [&, n](std::uint32_t k) {
      add(lookahead(), k + n);
      return true;
    });
    add(both(word), taps[0]);
    return word % 9u != 0;
  });
  return tally.total;
}

}  // namespace lambda_captures
