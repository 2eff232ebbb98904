#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace kiln::ir {

/// The type of a value. There are no aggregates or narrow integers: the front end splits the first
/// into scalars and widens the second, so that no back end has to. It splits the source's vectors
/// too, so only the vectoriser makes the types that `with_lanes` gives.
enum class Type : std::uint8_t {
  boolean,  ///< Lives in registers only; memory holds it as an integer.
  i32,      ///< Two's complement. Operations, not types, are signed or unsigned.
  i64,
  f32,  ///< IEEE 754 binary32.
  f64,  ///< IEEE 754 binary64.
  ptr,  ///< Null, or a Variable and a byte offset into it. Eight bytes in memory.
};

inline constexpr unsigned scalar_type_count = 6;
inline constexpr unsigned most_lanes = 32;

inline constexpr std::array<std::string_view, 36> type_names{
    "bool",    "i32",    "i64",    "f32",    "f64",    "ptr",     //
    "boolx2",  "i32x2",  "i64x2",  "f32x2",  "f64x2",  "ptrx2",   //
    "boolx4",  "i32x4",  "i64x4",  "f32x4",  "f64x4",  "ptrx4",   //
    "boolx8",  "i32x8",  "i64x8",  "f32x8",  "f64x8",  "ptrx8",   //
    "boolx16", "i32x16", "i64x16", "f32x16", "f64x16", "ptrx16",  //
    "boolx32", "i32x32", "i64x32", "f32x32", "f64x32", "ptrx32"};

/// A scalar has one lane, and is its own element.
constexpr unsigned lanes_of(Type type) {
  return 1U << static_cast<unsigned>(type) / scalar_type_count;
}
constexpr bool is_vector(Type type) { return type > Type::ptr; }
constexpr Type element_of(Type type) {
  return static_cast<Type>(static_cast<unsigned>(type) % scalar_type_count);
}

/// The type with the same element and that many lanes, a power of two up to `most_lanes`.
constexpr Type with_lanes(Type type, unsigned lanes) {
  return static_cast<Type>(static_cast<unsigned>(element_of(type)) +
                           scalar_type_count * static_cast<unsigned>(std::countr_zero(lanes)));
}

constexpr std::string_view name(Type type) { return type_names[static_cast<int>(type)]; }
constexpr bool is_integer(Type type) { return type == Type::i32 || type == Type::i64; }
constexpr bool is_float(Type type) { return type == Type::f32 || type == Type::f64; }

/// This and `byte_size` are of one lane.
constexpr unsigned bit_width(Type type) {
  type = element_of(type);
  if (type == Type::boolean) return 1;
  return type == Type::i32 || type == Type::f32 ? 32 : 64;
}

constexpr unsigned byte_size(Type type) { return bit_width(type) / 8; }

/// The integer type as wide as `type`.
constexpr Type integer_like(Type type) { return bit_width(type) == 64 ? Type::i64 : Type::i32; }

}  // namespace kiln::ir
