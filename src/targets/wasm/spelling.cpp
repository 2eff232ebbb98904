#include "targets/wasm/spelling.hpp"

#include <array>
#include <bit>
#include <cmath>

#include "support/format.hpp"

namespace kiln::wasm {

using namespace ir;

namespace {

/// As a whole number times a power of two, which is exact.
std::string hexadecimal(double number) {
  int exponent = 0;
  const auto digits =
      static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(number), &exponent), 53));
  const int zeros = digits == 0 ? 53 : std::countr_zero(digits);
  return format("{}0x{:x}p{}", std::signbit(number) ? "-" : "", digits >> zeros,
                exponent - 53 + zeros);
}

std::string vector_literal(Constant constant) {
  const bool is_mask = element_of(constant.type) == Type::boolean;
  const auto low = static_cast<std::int32_t>(is_mask ? -constant.bits : constant.bits);
  const auto high =
      parts_of(constant.type) == 2 ? static_cast<std::int32_t>(constant.bits >> 32) : low;
  return format("(v128.const i32x4 {0} {1} {0} {1})", low, high);
}

std::string_view bitcast_pattern(Type to, Type from) {
  if (to == from) return "{0}";
  if (to == Type::ptr) {
    return from == Type::i64 ? "(i32.wrap_i64 {0})" : "(i32.wrap_i64 (i64.reinterpret_f64 {0}))";
  }
  if (from != Type::ptr) return "({4}.reinterpret_{3} {0})";
  return to == Type::i64 ? "(i64.extend_i32_u {0})"
                         : "(f64.reinterpret_i64 (i64.extend_i32_u {0}))";
}

/// For the operations that mix widths where WebAssembly's do not.
std::string_view wide_pattern(Op op) {
  switch (op) {
    case Op::shl: return "(i64.shl {0} (i64.extend_i32_u {1}))";
    case Op::lshr: return "(i64.shr_u {0} (i64.extend_i32_u {1}))";
    case Op::ashr: return "(i64.shr_s {0} (i64.extend_i32_u {1}))";
    case Op::count_ones: return "(i32.wrap_i64 (i64.popcnt {0}))";
    case Op::leading_zeros: return "(i32.wrap_i64 (i64.clz {0}))";
    case Op::trailing_zeros: return "(i32.wrap_i64 (i64.ctz {0}))";
    default: return "";
  }
}

/// For the operations that read the same on scalars and on vectors.
std::string_view common_pattern(Op op) {
  switch (op) {
    case Op::add:
    case Op::fadd: return "({3}.add {0} {1})";
    case Op::sub:
    case Op::fsub: return "({3}.sub {0} {1})";
    case Op::mul:
    case Op::fmul: return "({3}.mul {0} {1})";
    case Op::shl: return "({3}.shl {0} {1})";
    case Op::lshr: return "({3}.shr_u {0} {1})";
    case Op::ashr: return "({3}.shr_s {0} {1})";
    case Op::fdiv: return "({3}.div {0} {1})";
    case Op::sqrt: return "({3}.sqrt {0})";
    case Op::fneg: return "({3}.neg {0})";
    case Op::fabs: return "({3}.abs {0})";
    case Op::floor: return "({3}.floor {0})";
    case Op::ceil: return "({3}.ceil {0})";
    case Op::trunc: return "({3}.trunc {0})";
    case Op::rint: return "({3}.nearest {0})";
    case Op::eq:
    case Op::feq: return "({3}.eq {0} {1})";
    case Op::ne:
    case Op::fne: return "({3}.ne {0} {1})";
    case Op::slt: return "({3}.lt_s {0} {1})";
    case Op::sle: return "({3}.le_s {0} {1})";
    case Op::ult: return "({3}.lt_u {0} {1})";
    case Op::ule: return "({3}.le_u {0} {1})";
    case Op::flt: return "({3}.lt {0} {1})";
    case Op::fle: return "({3}.le {0} {1})";
    default: return "";
  }
}

std::string_view scalar_pattern(Op op, Type result, Type first) {
  if (first == Type::i64 && !wide_pattern(op).empty()) return wide_pattern(op);
  switch (op) {
    case Op::sdiv: return "({3}.div_s {0} {1})";
    case Op::udiv: return "({3}.div_u {0} {1})";
    case Op::srem: return "({3}.rem_s {0} {1})";
    case Op::urem: return "({3}.rem_u {0} {1})";
    case Op::bit_and: return "({3}.and {0} {1})";
    case Op::bit_or: return "({3}.or {0} {1})";
    case Op::bit_xor: return "({3}.xor {0} {1})";
    case Op::funnel_shl: return "({3}.rotl {0} {2})";  // Only rotations are left.
    case Op::count_ones: return "({3}.popcnt {0})";
    case Op::leading_zeros: return "({3}.clz {0})";
    case Op::trailing_zeros: return "({3}.ctz {0})";
    case Op::fma:
      return first == Type::f32 ? "(f32x4.extract_lane 0 (f32x4.relaxed_madd (f32x4.splat {0}) "
                                  "(f32x4.splat {1}) (f32x4.splat {2})))"
                                : "(f64x2.extract_lane 0 (f64x2.relaxed_madd (f64x2.splat {0}) "
                                  "(f64x2.splat {1}) (f64x2.splat {2})))";
    case Op::copysign: return "({3}.copysign {0} {1})";
    case Op::select: return "(select {1} {2} {0})";
    case Op::zext: return "(i64.extend_i32_u {0})";
    case Op::sext: return "(i64.extend_i32_s {0})";
    case Op::low_word: return "(i32.wrap_i64 {0})";
    case Op::signed_to_float: return "({4}.convert_{3}_s {0})";
    case Op::unsigned_to_float: return "({4}.convert_{3}_u {0})";
    case Op::float_to_signed: return "({4}.trunc_sat_{3}_s {0})";
    case Op::float_to_unsigned: return "({4}.trunc_sat_{3}_u {0})";
    case Op::fconvert:
      return result == Type::f32 ? "(f32.demote_f64 {0})" : "(f64.promote_f32 {0})";
    case Op::bitcast: return bitcast_pattern(result, first);
    case Op::offset: return "(i32.add {0} {1})";
    default: return common_pattern(op);
  }
}

/// No instruction goes between floats and vectors of i64.
std::string_view vector_conversion(Op op, Type to, Type from) {
  if (element_of(to) == Type::i64 || element_of(from) == Type::i64) return "";
  const bool widens = parts_of(to) == 2;
  const bool narrows = parts_of(from) == 2;
  switch (op) {
    case Op::signed_to_float:
      return widens ? "(f64x2.convert_low_i32x4_s {6})" : "(f32x4.convert_i32x4_s {0})";
    case Op::unsigned_to_float:
      return widens ? "(f64x2.convert_low_i32x4_u {6})" : "(f32x4.convert_i32x4_u {0})";
    case Op::float_to_signed:
      return narrows ? "(i32x4.trunc_sat_f64x2_s_zero {0})" : "(i32x4.trunc_sat_f32x4_s {0})";
    case Op::float_to_unsigned:
      return narrows ? "(i32x4.trunc_sat_f64x2_u_zero {0})" : "(i32x4.trunc_sat_f32x4_u {0})";
    default: return widens ? "(f64x2.promote_low_f32x4 {6})" : "(f32x4.demote_f64x2_zero {0})";
  }
}

std::string_view vector_pattern(Op op, Type result, Type first, Type last) {
  const bool is_wide = parts_of(first) == 2;
  const bool widens = parts_of(result) > parts_of(first);
  switch (op) {
    case Op::smul_wide: return "(i64x2.extmul_{5}_i32x4_s {0} {1})";
    case Op::umul_wide: return "(i64x2.extmul_{5}_i32x4_u {0} {1})";
    case Op::smin: return is_wide ? "" : "(i32x4.min_s {0} {1})";
    case Op::smax: return is_wide ? "" : "(i32x4.max_s {0} {1})";
    case Op::umin: return is_wide ? "" : "(i32x4.min_u {0} {1})";
    case Op::umax: return is_wide ? "" : "(i32x4.max_u {0} {1})";
    case Op::ult:
    case Op::ule: return is_wide ? "" : common_pattern(op);
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return is_vector(last) ? "" : common_pattern(op);
    case Op::fma: return "({3}.relaxed_madd {0} {1} {2})";
    case Op::bit_and: return "(v128.and {0} {1})";
    case Op::bit_or: return "(v128.or {0} {1})";
    case Op::bit_xor: return "(v128.xor {0} {1})";
    case Op::select:
      if (!is_vector(first)) return "(select {1} {2} {0})";
      return widens ? "(v128.bitselect {1} {2} (i64x2.extend_{5}_i32x4_s {0}))"
                    : "(v128.bitselect {1} {2} {0})";
    case Op::zext: return "(i64x2.extend_{5}_i32x4_u {0})";
    case Op::sext: return "(i64x2.extend_{5}_i32x4_s {0})";
    case Op::low_word: return "{0}";
    case Op::offset: return "(i32x4.add {0} {1})";
    case Op::bitcast: return widens ? "(i64x2.extend_{5}_i32x4_u {0})" : "{0}";
    case Op::signed_to_float:
    case Op::unsigned_to_float:
    case Op::float_to_signed:
    case Op::float_to_unsigned:
    case Op::fconvert: return vector_conversion(op, result, first);
    case Op::broadcast:
      return first == Type::boolean ? "(i32x4.splat (i32.sub (i32.const 0) {0}))"
                                    : "({4}.splat {0})";
    case Op::lane_numbers: return "(v128.const i32x4 0 1 2 3)";
    case Op::mask_bits: return "(i32x4.bitmask {0})";
    case Op::permute: return "(i8x16.swizzle {0} {1})";  // The sources name bytes by now.
    default: return common_pattern(op);
  }
}

}  // namespace

std::string_view type_name(Type type) {
  if (is_vector(type)) return "v128";
  if (type == Type::boolean || type == Type::ptr) return "i32";
  return scalar_table[static_cast<std::size_t>(type)].name;
}

std::string_view shape_name(Type type) {
  constexpr std::array<std::string_view, 6> shapes{"i32x4", "i32x4", "i64x2",
                                                   "f32x4", "f64x2", "i32x4"};
  return is_vector(type) ? shapes[static_cast<std::size_t>(element_of(type))] : type_name(type);
}

unsigned parts_of(Type type) {
  return is_vector(type) && bit_width(type) == 64 && element_of(type) != Type::ptr ? 2 : 1;
}

std::string literal(Constant constant) {
  if (is_vector(constant.type)) return vector_literal(constant);
  const std::string_view type = type_name(constant.type);
  if (constant.type == Type::boolean) return format("(i32.const {})", constant.bits);
  if (!is_float(constant.type)) return format("({}.const {})", type, constant.as_signed());
  if (std::isfinite(constant.as_double())) {
    return format("({}.const {})", type, hexadecimal(constant.as_double()));
  }
  const Type integer = integer_like(constant.type);
  return format("({}.reinterpret_{} {})", type, name(integer), literal({integer, constant.bits}));
}

std::string_view pattern(Op op, Type result, Type first, Type last) {
  if (is_vector(result) || is_vector(first)) return vector_pattern(op, result, first, last);
  return scalar_pattern(op, result, first);
}

std::string_view joining_lanes(Op op) {
  const bool fills_low_half =
      op == Op::fconvert || op == Op::float_to_signed || op == Op::float_to_unsigned;
  return fills_low_half ? "0 1 2 3 4 5 6 7 16 17 18 19 20 21 22 23"
                        : "0 1 2 3 8 9 10 11 16 17 18 19 24 25 26 27";
}

std::string_view atomic_name(const Instruction& atomic) {
  if (atomic.op == Op::compare_exchange) return "atomic.rmw.cmpxchg";
  constexpr std::array<std::string_view, 6> names{"atomic.load",    "atomic.rmw.xchg",
                                                  "atomic.rmw.add", "atomic.rmw.and",
                                                  "atomic.rmw.or",  "atomic.rmw.xor"};
  return names.at(atomic.immediate);
}

}  // namespace kiln::wasm
