// Calls through constant tables of functions: the user's own, and those behind std::visit.
#pragma once

#include <cstdint>
#include <variant>

namespace function_tables {

using Word = std::uint32_t;

inline Word sum(Word a, Word b) { return a + b; }
inline Word difference(Word a, Word b) { return a - b; }
inline Word product(Word a, Word b) { return a * b; }

struct Operation {
  Word weight;
  Word (*apply)(Word, Word);
};
constexpr Operation operations[] = {{3, sum}, {5, difference}, {7, product}, {11, sum}};

using Number = std::variant<std::uint8_t, std::int16_t, Word>;

inline Number number_from(Word word) {
  if (word % 3 == 0) return static_cast<std::uint8_t>(word >> 8);
  if (word % 3 == 1) return static_cast<std::int16_t>(word >> 8);
  return word;
}

inline std::uint64_t run(Word i, const Word* data) {
  const Word other = data[(i + 1) % 1024];
  const Operation& operation = operations[data[i] % 4];
  const Number a = number_from(data[i]);
  const Number b = number_from(other);
  const auto mix = [](auto x, auto y) -> std::uint64_t {
    return static_cast<Word>(x) * sizeof y + static_cast<Word>(y);
  };
  const auto mix_with_a = [&](auto x) { return std::visit([&](auto y) { return mix(x, y); }, a); };
  return operation.weight * operation.apply(data[i], other) + 3 * std::visit(mix, a, b) +
         5 * std::visit(mix_with_a, b) + (a < b ? 7 : 0);
}

}  // namespace function_tables
