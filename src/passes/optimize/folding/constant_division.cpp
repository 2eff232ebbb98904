// The multipliers follow Granlund and Montgomery, "Division by invariant integers using
// multiplication": with 2^(l-1) < d < 2^l, and x of N bits, x / d is x * m >> (N + l) for
// m = 2^(N+l) / d + 1.
#include "passes/optimize/folding/constant_division.hpp"

#include <bit>

namespace kiln::passes {

using namespace ir;

namespace {

class Divider {
 public:
  Divider(Folder& folder, Value dividend, std::uint64_t magnitude)
      : folder_(folder),
        x_(dividend),
        type_(folder.build.type(dividend)),
        width_(bit_width(type_)),
        divisor_(magnitude),
        log_(std::bit_width(magnitude - 1)) {}

  Value unsigned_quotient() {
    if (std::has_single_bit(divisor_)) return shift(Op::lshr, x_, log_);
    if (folder_.known(x_).is_non_negative(type_)) {
      return shift(Op::lshr, folder_.fold(Op::umul_high, x_, signed_multiplier()), log_ - 1);
    }
    // m has one bit too many. Multiplying by the rest and averaging with x puts it back.
    const __uint128_t excess = (__uint128_t{1} << log_) - divisor_;
    const Value high = folder_.fold(Op::umul_high, x_, constant((excess << width_) / divisor_ + 1));
    const Value half_gap = shift(Op::lshr, folder_.fold(Op::sub, x_, high), 1);
    return shift(Op::lshr, folder_.fold(Op::add, half_gap, high), log_ - 1);
  }

  /// Shifts round down, so a negative dividend needs a correction towards zero.
  Value signed_quotient() {
    if (divisor_ == 1) return x_;
    const Value sign = shift(Op::ashr, x_, width_ - 1);
    if (std::has_single_bit(divisor_)) {
      const Value bias = folder_.fold(Op::bit_and, sign, constant(divisor_ - 1));
      return shift(Op::ashr, folder_.fold(Op::add, x_, bias), log_);
    }
    const Value unsigned_high = folder_.fold(Op::umul_high, x_, signed_multiplier());
    const Value surplus = folder_.fold(Op::bit_and, sign, signed_multiplier());
    const Value high = folder_.fold(Op::sub, unsigned_high, surplus);
    return folder_.fold(Op::sub, shift(Op::ashr, high, log_ - 1), sign);
  }

  Value remainder(Value quotient) {
    return folder_.fold(Op::sub, x_, folder_.fold(Op::mul, quotient, constant(divisor_)));
  }

 private:
  Value constant(__uint128_t bits) {
    return folder_.build.constant(type_, static_cast<std::uint64_t>(bits));
  }
  Value shift(Op op, Value value, unsigned count) {
    return folder_.fold(op, value, folder_.build.i32(count));
  }
  Value signed_multiplier() {
    return constant((__uint128_t{1} << (width_ - 1 + log_)) / divisor_ + 1);
  }

  Folder& folder_;
  Value x_;
  Type type_;
  unsigned width_;
  std::uint64_t divisor_;
  unsigned log_;
};

}  // namespace

Value divide_by_constant(Folder& folder, Op op, Value dividend, Constant divisor) {
  if (divisor.bits == 0) return {};
  const Type type = divisor.type;
  const bool is_signed = op == Op::sdiv || op == Op::srem;
  const bool is_remainder = op == Op::srem || op == Op::urem;
  const bool negates = is_signed && divisor.as_signed() < 0;
  const std::uint64_t magnitude =
      negates ? 0 - static_cast<std::uint64_t>(divisor.as_signed()) : divisor.bits;
  const bool may_be_negative = is_signed && !folder.known(dividend).is_non_negative(type);
  if (is_remainder && !may_be_negative && std::has_single_bit(magnitude)) {
    return folder.fold(Op::bit_and, dividend, folder.build.constant(type, magnitude - 1));
  }
  Divider divider(folder, dividend, magnitude);
  const Value quotient = may_be_negative ? divider.signed_quotient() : divider.unsigned_quotient();
  if (is_remainder) return divider.remainder(quotient);
  return negates ? folder.fold(Op::sub, folder.build.constant(type, 0), quotient) : quotient;
}

}  // namespace kiln::passes
