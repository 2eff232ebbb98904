// The kernels of runtime/streams/self_checks.hpp. Each traps if the device fails it.
#pragma once

#include <array>
#include <cstdint>

#include "ir/module.hpp"

/// For one index. Its arguments are the trials.
namespace kiln::targets::float_pair_check {

inline constexpr const char* name = "float_pair check";

/// A pair holds each of these exactly, and a float does not.
struct Trial {
  double a;
  double b;
  double c;
  double result = a * b + c;
};

inline constexpr std::array<Trial, 3> trials{
    {{0xFFF'FFD, 0x3'4567, 1}, {0xAB'CDEF, 0x76'5433, -0x1.3Dp46}, {1 + 0x1p-40, 1, -1 + 0x1p-25}}};

ir::Module module();

}  // namespace kiln::targets::float_pair_check

/// For each sender. Its argument is a view of two words for each, all zero.
namespace kiln::targets::order_check {

inline constexpr const char* name = "memory order check";
inline constexpr std::int64_t senders = 1 << 14;

ir::Module module();

}  // namespace kiln::targets::order_check
