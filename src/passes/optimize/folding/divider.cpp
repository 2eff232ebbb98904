#include "passes/optimize/folding/divider.hpp"

#include <bit>

#include "image/divisors.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

unsigned log_rounded_up(std::uint64_t number) { return std::bit_width(number - 1); }

}  // namespace

std::uint64_t magnitude_of(Constant divisor, Op op) {
  divisor.type = element_of(divisor.type);
  const bool negates = is_signed_division(op) && divisor.as_signed() < 0;
  return negates ? 0 - static_cast<std::uint64_t>(divisor.as_signed()) : divisor.bits;
}

Divider::Divider(Folder& folder, Op op, Value dividend, bool is_non_negative)
    : folder_(folder),
      x_(dividend),
      type_(folder.build.type(dividend)),
      width_(bit_width(element_of(type_))),
      is_signed_(is_signed_division(op)),
      is_remainder_(op == Op::srem || op == Op::urem),
      is_non_negative_(is_non_negative) {}

Value Divider::by_constant(Constant divisor) {
  if (divisor.bits == 0) return {};
  const std::uint64_t magnitude = magnitude_of(divisor, is_signed_ ? Op::sdiv : Op::udiv);
  const bool may_be_negative = is_signed_ && !is_non_negative_;
  if (is_remainder_ && !may_be_negative && std::has_single_bit(magnitude)) {
    return folder_.fold(Op::bit_and, x_, constant(magnitude - 1));
  }
  const Value quotient =
      may_be_negative ? signed_quotient(magnitude) : unsigned_quotient(magnitude);
  if (is_remainder_) return remainder(quotient, constant(magnitude));
  const bool negates = is_signed_ && divisor.bits >> (width_ - 1) != 0;
  return negates ? folder_.fold(Op::sub, constant(0), quotient) : quotient;
}

Value Divider::by_reciprocal(Value divisor, Value multiplier, Value shift) {
  Value quotient;
  if (is_signed_) {
    // No magnitude is above 2^(N-1), so the sum has its bit to spare.
    const Value sign = is_non_negative_ ? constant(0) : sign_of(x_);
    const Value magnitude = negated_if(sign, x_);
    const Value sum =
        folder_.fold(Op::add, magnitude, folder_.fold(Op::umul_high, magnitude, multiplier));
    quotient = negated_if(folder_.fold(Op::bit_xor, sign, sign_of(divisor)),
                          folder_.fold(Op::lshr, sum, shift));
  } else {
    const Value first_shift = folder_.fold(Op::umin, shift, folder_.build.i32(1));
    quotient = full_quotient(multiplier, first_shift, folder_.fold(Op::sub, shift, first_shift));
  }
  return is_remainder_ ? remainder(quotient, divisor) : quotient;
}

Value Divider::unsigned_quotient(std::uint64_t divisor) {
  const unsigned log = log_rounded_up(divisor);
  if (std::has_single_bit(divisor)) return shift(Op::lshr, x_, log);
  if (is_non_negative_) {
    return shift(Op::lshr, folder_.fold(Op::umul_high, x_, short_multiplier(divisor)), log - 1);
  }
  return full_quotient(constant(reciprocal_of(divisor, width_).multiplier), folder_.build.i32(1),
                       folder_.build.i32(log - 1));
}

/// Shifts round down, so a negative dividend needs a correction towards zero.
Value Divider::signed_quotient(std::uint64_t divisor) {
  if (divisor == 1) return x_;
  const unsigned log = log_rounded_up(divisor);
  const Value sign = sign_of(x_);
  if (std::has_single_bit(divisor)) {
    const Value bias = folder_.fold(Op::bit_and, sign, constant(divisor - 1));
    return shift(Op::ashr, folder_.fold(Op::add, x_, bias), log);
  }
  const Value unsigned_high = folder_.fold(Op::umul_high, x_, short_multiplier(divisor));
  const Value surplus = folder_.fold(Op::bit_and, sign, short_multiplier(divisor));
  const Value high = folder_.fold(Op::sub, unsigned_high, surplus);
  return folder_.fold(Op::sub, shift(Op::ashr, high, log - 1), sign);
}

/// The sum of x and the high product has no bit to spare, so this takes their average first.
Value Divider::full_quotient(Value multiplier, Value first_shift, Value second_shift) {
  const Value high = folder_.fold(Op::umul_high, x_, multiplier);
  const Value half_gap = folder_.fold(Op::lshr, folder_.fold(Op::sub, x_, high), first_shift);
  return folder_.fold(Op::lshr, folder_.fold(Op::add, half_gap, high), second_shift);
}

Value Divider::remainder(Value quotient, Value divisor) {
  return folder_.fold(Op::sub, x_, folder_.fold(Op::mul, quotient, divisor));
}

/// `sign` is 0 or -1.
Value Divider::negated_if(Value sign, Value value) {
  return folder_.fold(Op::sub, folder_.fold(Op::bit_xor, value, sign), sign);
}

/// For a dividend with a bit to spare. Then the multiplier needs no sum.
Value Divider::short_multiplier(std::uint64_t divisor) {
  const __uint128_t scale = __uint128_t{1} << (width_ - 1 + log_rounded_up(divisor));
  return constant(static_cast<std::uint64_t>(scale / divisor + 1));
}

Value Divider::shift(Op op, Value value, unsigned count) {
  return folder_.fold(op, value, folder_.build.i32(count));
}

}  // namespace kiln::passes
