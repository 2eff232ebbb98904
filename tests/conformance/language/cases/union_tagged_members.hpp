// An array of tagged unions whose slots are reused for members of different widths and types.
#pragma once

#include <cstdint>

namespace union_tagged_members {

struct Colour {
  std::uint8_t r, g, b;
};
struct Span {
  std::int16_t from, to;
};

struct Value {
  enum class Kind : std::uint8_t { wide, real, colour, span } kind;
  union {
    std::uint64_t wide;
    float real;
    Colour colour;
    Span span;
  };
};

inline void assign(Value& value, std::uint32_t word) {
  value.kind = static_cast<Value::Kind>(word >> 30);
  switch (value.kind) {
    case Value::Kind::wide: value.wide = std::uint64_t{word} * 0x100000007ull; break;
    case Value::Kind::real: value.real = static_cast<float>(word & 0xffffu); break;
    case Value::Kind::colour:
      value.colour = {static_cast<std::uint8_t>(word), static_cast<std::uint8_t>(word >> 8),
                      static_cast<std::uint8_t>(word >> 16)};
      break;
    case Value::Kind::span:
      value.span = {static_cast<std::int16_t>(word), static_cast<std::int16_t>(word >> 13)};
      break;
  }
}

inline std::uint64_t measure(const Value& value) {
  if (value.kind == Value::Kind::wide) return value.wide;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): the cast is what is tested.
  if (value.kind == Value::Kind::real) return static_cast<std::uint32_t>(value.real + 0.5f);
  if (value.kind == Value::Kind::colour)
    return value.colour.r * 77u + value.colour.g * 150u + value.colour.b * 29u;
  return static_cast<std::uint64_t>(std::int64_t{value.span.to} - value.span.from);
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  Value values[4] = {};
  for (std::uint32_t n = 0; n < 7; ++n) assign(values[(i + n) & 3u], data[(i + n * 5u) & 1023u]);
  const Value copy = values[data[i] & 3u];
  values[(data[i] >> 2) & 3u] = copy;
  std::uint64_t total = i;
  for (const Value& value : values) total = total * 1009u + measure(value);
  return total;
}

}  // namespace union_tagged_members
