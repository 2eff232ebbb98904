#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace kiln::ir {

/// The type of a value. There are no aggregates, vectors or narrow integers: the front end splits
/// the first two into scalars and widens the last, so that no back end has to.
enum class Type : std::uint8_t {
  boolean,  ///< Lives in registers only; memory holds it as an integer.
  i32,      ///< Two's complement. Operations, not types, are signed or unsigned.
  i64,
  f32,  ///< IEEE 754 binary32.
  f64,  ///< IEEE 754 binary64.
  ptr,  ///< Null, or a Variable and a byte offset into it. Eight bytes in memory.
};

inline constexpr std::array<std::string_view, 6> type_names{"bool", "i32", "i64",
                                                            "f32",  "f64", "ptr"};

constexpr std::string_view name(Type type) { return type_names[static_cast<int>(type)]; }
constexpr bool is_integer(Type type) { return type == Type::i32 || type == Type::i64; }
constexpr bool is_float(Type type) { return type == Type::f32 || type == Type::f64; }

constexpr unsigned bit_width(Type type) {
  if (type == Type::boolean) return 1;
  return type == Type::i32 || type == Type::f32 ? 32 : 64;
}

constexpr unsigned byte_size(Type type) { return bit_width(type) / 8; }

/// The integer type as wide as `type`.
constexpr Type integer_like(Type type) { return bit_width(type) == 64 ? Type::i64 : Type::i32; }

}  // namespace kiln::ir
