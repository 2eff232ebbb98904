#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kiln::ir {

/// The type of a value: an element, and how many rows and lanes of it there are.
///
/// | Kind   | Example   | Rows | Lanes |
/// |--------|-----------|------|-------|
/// | scalar | f32       | 1    | 1     |
/// | vector | f32x8     | 1    | 8     |
/// | tile   | f16x16x8  | 16   | 8     |
///
/// The enumerators are the scalars, and `with_lanes` and `tile_of` give the rest. There are no
/// aggregates or narrow integers: the front end splits the first into scalars and widens the
/// second, so that no back end has to. It splits the source's vectors too, so only the vectoriser
/// makes any. No operation computes with an f16 or a tile, which can only be passed along.
enum class Type : std::uint16_t {  // NOLINT(performance-enum-size): the shape is in the upper bits.
  boolean,                         ///< Lives in registers only; memory holds it as an integer.
  i32,  ///< Two's complement. Operations, not types, are signed or unsigned.
  i64,
  f32,  ///< IEEE 754 binary32.
  f64,  ///< IEEE 754 binary64.
  ptr,  ///< Null, or a Variable and a byte offset into it. Eight bytes in memory.
  f16,  ///< IEEE 754 binary16.
};

struct ScalarInfo {
  std::string_view name;
  unsigned bits;
};
inline constexpr std::array<ScalarInfo, 7> scalar_table{
    {{"bool", 1}, {"i32", 32}, {"i64", 64}, {"f32", 32}, {"f64", 64}, {"ptr", 64}, {"f16", 16}}};

inline constexpr unsigned most_lanes = 32;
inline constexpr unsigned most_rows = 256;

/// A type has four bits each for its element, the logarithm of its lanes, and that of its rows.
namespace type_bits {
enum Field : std::uint8_t { element = 0, lanes = 4, rows = 8 };
inline constexpr unsigned mask = 0xF;

constexpr unsigned get(Type type, Field field) {
  return static_cast<unsigned>(type) >> field & mask;
}
constexpr Type with_count(Type type, Field field, unsigned count) {
  const auto logarithm = static_cast<unsigned>(std::countr_zero(count));
  return static_cast<Type>((static_cast<unsigned>(type) & ~(mask << field)) | logarithm << field);
}
}  // namespace type_bits

/// A scalar has one lane and one row, and is its own element.
constexpr Type element_of(Type type) {
  return static_cast<Type>(type_bits::get(type, type_bits::element));
}
constexpr unsigned lanes_of(Type type) { return 1U << type_bits::get(type, type_bits::lanes); }
constexpr unsigned rows_of(Type type) { return 1U << type_bits::get(type, type_bits::rows); }

constexpr bool is_scalar(Type type) { return type == element_of(type); }
constexpr bool is_tile(Type type) { return rows_of(type) > 1; }
constexpr bool is_vector(Type type) { return !is_scalar(type) && !is_tile(type); }

/// The scalar or vector with the same element and that many lanes, a power of two.
constexpr Type with_lanes(Type type, unsigned lanes) {
  return type_bits::with_count(element_of(type), type_bits::lanes, lanes);
}

/// A piece of a matrix, as a warp holds one for a tensor core. Both sides are powers of two.
constexpr Type tile_of(Type element, unsigned rows, unsigned columns) {
  return type_bits::with_count(with_lanes(element, columns), type_bits::rows, rows);
}

/// Whether these bits are a type at all.
constexpr bool is_valid(Type type) {
  return type_bits::get(type, type_bits::element) < scalar_table.size() &&
         lanes_of(type) <= most_lanes && rows_of(type) <= most_rows &&
         type == tile_of(type, rows_of(type), lanes_of(type));
}

constexpr bool is_integer(Type type) { return type == Type::i32 || type == Type::i64; }
constexpr bool is_float(Type type) { return type == Type::f32 || type == Type::f64; }

/// This and `byte_size` are of one element.
constexpr unsigned bit_width(Type type) {
  return scalar_table[type_bits::get(type, type_bits::element)].bits;
}
constexpr unsigned byte_size(Type type) { return bit_width(type) / 8; }

/// The integer type as wide as `type`.
constexpr Type integer_like(Type type) { return bit_width(type) == 64 ? Type::i64 : Type::i32; }

/// Between a type and its name in the text form.
std::string name(Type type);
std::optional<Type> type_named(std::string_view name);

}  // namespace kiln::ir
