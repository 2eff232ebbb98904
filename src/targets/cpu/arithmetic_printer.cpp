#include "targets/cpu/arithmetic_printer.hpp"

#include <ranges>

#include "support/bits.hpp"
#include "support/internal_error.hpp"
#include "targets/cpu/permutation_printer.hpp"

namespace kiln::cpu {
namespace {

using namespace ir;

class ArithmeticPrinter {
 public:
  ArithmeticPrinter(FunctionText& text, const Instruction& instruction)
      : out(text),
        instruction_(instruction),
        op_(instruction.op),
        in_(instruction.operands),
        result_(instruction.result()),
        type_(text.function.type(result_)) {}

  void print() {
    switch (op_) {
      case Op::add:
      case Op::sub:
      case Op::mul:
      case Op::sdiv:
      case Op::udiv:
      case Op::srem:
      case Op::urem: return print_wrapping(out.spell(in_[1]));
      case Op::shl:
      case Op::lshr:
      case Op::ashr: return print_wrapping(masked_count());
      case Op::umul_high:
      case Op::smul_wide:
      case Op::umul_wide: return print_wide_product();
      case Op::count_ones: return print_count("ctpop", "");
      case Op::leading_zeros: return print_count("ctlz", ", i1 false");
      case Op::trailing_zeros: return print_count("cttz", ", i1 false");
      case Op::rcp_approx: return print_reciprocal(out.spell(in_[0]));
      case Op::rsqrt_approx:
        return print_reciprocal(
            out.temporary("call {} @llvm.sqrt({})", type_name(type_), out.typed(in_[0])));
      case Op::fconvert:
      case Op::float_to_signed:
      case Op::float_to_unsigned:
      case Op::bitcast: return print_conversion();
      case Op::half_to_float: return print_from_half();
      case Op::float_to_half: return print_to_half();
      case Op::broadcast:
        return out.define(result_, "{}", broadcast(out.typed(in_[0]), type_name(type_)));
      case Op::lane_numbers: return print_lane_numbers();
      case Op::permute: return print_permutation(out, instruction_);
      case Op::mask_bits: return print_mask_bits();
      default: return print_simple();
    }
  }

 private:
  /// The integer type of that width, with the result's lanes.
  std::string integers(unsigned width) const { return with_lanes_of(type_, format("i{}", width)); }

  static std::string number(Type type, std::uint64_t bits) {
    return literal({type, bits & low_bits(bit_width(type))});
  }

  void print_simple() {
    const std::string_view pattern = simple_pattern(op_);
    if (pattern.empty()) throw InternalError(format("`{}` is not lowered", name(op_)));
    const auto operand = [&](std::size_t index) {
      return index < in_.size() ? out.spell(in_[index]) : "";
    };
    out.define(result_, fmt::runtime(pattern), operand(0), operand(1), operand(2),
               out.type_of(in_[0]), type_name(type_), out.type_of(in_.back()));
  }

  /// For the integer operations that have the same name in both IRs.
  void print_wrapping(std::string_view second) {
    out.define(result_, "{}{} {}, {}", name(op_),
               instruction_.attributes.no_signed_wrap ? " nsw" : "", out.typed(in_[0]), second);
  }

  std::string masked_count() {
    const unsigned width = bit_width(type_);
    if (const auto count = out.function.constant(in_[1])) return number(type_, count->bits % width);
    const Type words = out.function.type(in_[1]);
    const std::string resized = with_lanes_of(words, format("i{}", width));
    std::string count = out.temporary("and {}, {}", out.typed(in_[1]), number(words, width - 1));
    if (width == 64) count = out.temporary("zext {} {} to {}", type_name(words), count, resized);
    if (lanes_of(words) == lanes_of(type_)) return count;
    return out.temporary("{}", broadcast(format("{} {}", resized, count), type_name(type_)));
  }

  void print_wide_product() {
    const unsigned width = out.width_of(in_[0]);
    const std::string wide = integers(2 * width);
    const auto extended = [&](std::string_view factor) {
      return out.temporary("{} {} {} to {}", op_ == Op::smul_wide ? "sext" : "zext",
                           integers(width), factor, wide);
    };
    const std::string left = extended(out.spell(in_[0]));
    const std::string right = extended(out.spell(in_[1]));
    if (op_ != Op::umul_high) return out.define(result_, "mul {} {}, {}", wide, left, right);
    const std::string whole = out.temporary("mul {} {}, {}", wide, left, right);
    const std::string high =
        out.temporary("lshr {} {}, {}", wide, whole, extended(number(type_, width)));
    out.define(result_, "trunc {} {} to {}", wide, high, type_name(type_));
  }

  void print_count(std::string_view intrinsic, std::string_view rest) {
    const std::string call =
        format("call {} @llvm.{}({}{})", out.type_of(in_[0]), intrinsic, out.typed(in_[0]), rest);
    if (out.width_of(in_[0]) == 32) return out.define(result_, "{}", call);
    out.define(result_, "trunc {} {} to {}", integers(64), out.temporary("{}", call), integers(32));
  }

  void print_reciprocal(std::string_view divisor) {
    const Constant one{type_, Constant::of_float(element_of(type_), 1).bits};
    out.define(result_, "fdiv {} {}, {}", type_name(type_), literal(one), divisor);
  }

  void print_conversion() {
    const std::string input = out.typed(in_[0]);
    const std::string type = type_name(type_);
    const auto through_bits = [&](std::string_view first, std::string_view second) {
      const std::string bits = out.temporary("{} {} to {}", first, input, integers(64));
      out.define(result_, "{} {} {} to {}", second, integers(64), bits, type);
    };
    if (op_ == Op::fconvert) {
      out.define(result_, "{} {} to {}", bit_width(type_) == 64 ? "fpext" : "fptrunc", input, type);
    } else if (op_ != Op::bitcast) {
      const char* how = op_ == Op::float_to_signed ? "fptosi" : "fptoui";
      out.define(result_, "freeze {} {}", type, out.temporary("{} {} to {}", how, input, type));
    } else if (element_of(out.function.type(in_[0])) == Type::ptr) {
      through_bits("ptrtoint", "bitcast");
    } else if (element_of(type_) == Type::ptr) {
      through_bits("bitcast", "inttoptr");
    } else {
      out.define(result_, "bitcast {} to {}", input, type);
    }
  }

  void print_from_half() {
    const std::string halves = with_lanes_of(type_, "half");
    const std::string bits = out.temporary("trunc {} to {}", out.typed(in_[0]), integers(16));
    const std::string half = out.temporary("bitcast {} {} to {}", integers(16), bits, halves);
    out.define(result_, "fpext {} {} to {}", halves, half, type_name(type_));
  }

  void print_to_half() {
    const std::string halves = with_lanes_of(type_, "half");
    const std::string half = out.temporary("fptrunc {} to {}", out.typed(in_[0]), halves);
    const std::string bits = out.temporary("bitcast {} {} to {}", halves, half, integers(16));
    out.define(result_, "zext {} {} to {}", integers(16), bits, type_name(type_));
  }

  /// Gives the last instruction, for the caller to name its result.
  std::string broadcast(std::string_view typed_scalar, std::string_view vector) {
    const std::string first =
        out.temporary("insertelement {} poison, {}, i32 0", vector, typed_scalar);
    return format("shufflevector {0} {1}, {0} poison, {2} zeroinitializer", vector, first,
                  integers(32));
  }

  void print_lane_numbers() {
    const auto spell = [](unsigned lane) { return format("i32 {}", lane); };
    out.define(result_, "freeze {} <{}>", type_name(type_),
               join(std::views::iota(0U, lanes_of(type_)), ", ", spell));
  }

  void print_mask_bits() {
    const unsigned lanes = lanes_of(out.function.type(in_[0]));
    if (lanes == bit_width(Type::i32))
      return out.define(result_, "bitcast {} to i32", out.typed(in_[0]));
    out.define(result_, "zext i{} {} to i32", lanes,
               out.temporary("bitcast {} to i{}", out.typed(in_[0]), lanes));
  }

  FunctionText& out;
  const Instruction& instruction_;
  Op op_;
  const Values& in_;
  Value result_;
  Type type_;
};

}  // namespace

void print_arithmetic(FunctionText& out, const Instruction& instruction) {
  if (!is_pure(instruction.op))
    throw InternalError(format("`{}` is not lowered", name(instruction.op)));
  ArithmeticPrinter(out, instruction).print();
}

}  // namespace kiln::cpu
