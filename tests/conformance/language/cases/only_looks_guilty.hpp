// Virtual calls, function pointers, recursion, throws and cleanups that optimisation removes or
// that never run.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace only_looks_guilty {

struct Shape {
  virtual ~Shape() = default;
  virtual std::uint32_t area() const = 0;
};

struct Square : Shape {
  explicit Square(std::uint32_t length) : side(length) {}
  std::uint32_t area() const override { return side * side; }
  std::uint32_t side;
};

struct Counter {
  std::uint32_t& count;
  ~Counter() { ++count; }
};

inline std::uint32_t measure(const Shape& shape) { return shape.area(); }
inline std::uint32_t triple(std::uint32_t x) { return 3 * x; }
inline std::uint32_t apply(std::uint32_t (*function)(std::uint32_t), std::uint32_t x) {
  return function(x);
}

inline std::uint32_t guarded(std::uint32_t i) {
  assert(i < 5000);
  if (i > 4000) throw std::runtime_error("too large: " + std::to_string(i));
  if (i > 3000) {
    std::fprintf(stderr, "too large: %u\n", i);
    std::abort();
  }
  return i;
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  std::array<std::uint32_t, 9> values{};
  std::copy_n(data + i % 1000, values.size(), values.begin());
  std::sort(values.begin(), values.end());
  std::uint32_t count = 0;
  {
    const Counter counter{count};
    count += guarded(i) + values.at(i % 9);
  }
  return measure(Square(data[i])) + std::uint64_t{apply(triple, i)} * 5 + count;
}

}  // namespace only_looks_guilty
