// For Armv8.0. Each opcode has its mnemonic beside it.
#include <bit>
#include <cstring>
#include <tuple>

#include "support/format.hpp"
#include "support/internal_error.hpp"
#include "targets/cpu/direct/assembler.hpp"

namespace kiln::cpu::direct {
namespace {

using namespace ir;

constexpr Register image = 14, frame = 15, temporary = 16, status = 17, zero = 31;
constexpr Register last_spare = 30, temporary_vector = 31;

/// A bit of the opcode that asks for 64-bit registers, for a vector's 16 bytes or its upper half,
/// and for lanes or floats of 64 bits.
constexpr std::uint32_t long_registers = 1U << 31, whole_vector = 1U << 30, long_lanes = 1U << 22;

enum Condition : std::uint8_t {
  equal,
  unequal,
  below = 3,
  negative,
  at_most = 9,
  less = 11,
  not_greater = 13
};

class Arm64 final : public Assembler {
 public:
  /// A branch reaches a megabyte, and no step takes more than eight instructions.
  Arm64(std::string data, std::int64_t labels, std::size_t steps)
      : Assembler(std::move(data), labels), is_long_code_(steps >= (1 << 20) / 32) {}

  std::size_t enter(std::int64_t label, bool is_entry) override {
    align(16);
    bind(label);
    const std::int64_t start = here();
    word(0xF81F0FFE);  // str x30, [sp, -16]!
    if (!is_entry) return start;
    const auto pages = static_cast<std::uint32_t>(-(here() >> 12));
    word(0x90000000 | (pages & 3) << 29 | (pages >> 2 & 0x7FFFF) << 5, image);  // adrp
    copy(Type::i64, frame, 1);
    std::int64_t place = 0;
    for (const Register parameter : {0, 2, 3, 4, 5}) {
      encode({.kind = Kind::store,
              .in = {no_register, parameter, no_register},
              .number = std::exchange(place, place + 8),
              .base = Base::frame});
    }
    return start;
  }

  void leave(bool /*is_entry*/) override {
    word(0xF84107FE);  // ldr x30, [sp], 16
    word(0xD65F03C0);  // ret
  }

  void encode(const Step& step) override {
    step_ = step;
    out = step.out;
    std::tie(a, b, c) = std::tuple_cat(step.in);
    switch (step.kind) {
      case Kind::compute: return compute();
      case Kind::widen: return widen();
      case Kind::narrow: return narrow();
      case Kind::constant: return constant(out, step.number);
      case Kind::copy: return copy(step.type, out, a);
      case Kind::address:
        constant(out, step.number);
        return word(0x8B000000, out, base(), out);  // add
      case Kind::load:
      case Kind::store: return access();
      case Kind::atomic: return atomic();
      case Kind::fence: return word(0xD5033BBF);  // dmb ish
      case Kind::label: return bind(step.number);
      case Kind::jump: return jump(0x14000000);  // b
      case Kind::branch: return branch(compare() ^ (step.is_negated ? 1 : 0));
      case Kind::call: return jump(0x94000000);  // bl
      default: return word(0xD4200000);          // brk
    }
  }

 private:
  static bool is_long(Type type) { return bit_width(type) == 64; }
  static std::uint32_t if_long(Type type, std::uint32_t bit) { return is_long(type) ? bit : 0; }

  [[noreturn]] void refuse() const {
    throw InternalError(format("Arm64 has no `{}` of {}", name(step_.op), name(step_.from)));
  }

  void word(std::uint32_t opcode, Register to = 0, Register first = 0, Register second = 0) {
    put(opcode | to | first << 5 | second << 16, 4);
  }

  void jump(std::uint32_t opcode) {
    refer_to(step_.number);
    word(opcode);
  }

  void branch_by(unsigned condition, int words) {
    word(0x54000000 | (words & 0x7FFFF) << 5 | condition);
  }

  void branch(unsigned condition) {
    if (!is_long_code_) return jump(0x54000000 | condition);  // b.cond
    branch_by(condition ^ 1, 2);
    jump(0x14000000);  // b
  }

  void patch(char* place, std::int64_t distance) const override {
    std::uint32_t bits = 0;
    std::memcpy(&bits, place, sizeof bits);
    const auto words = static_cast<std::uint32_t>(distance / 4);
    bits |= bits >> 24 == 0x54 ? (words & 0x7FFFF) << 5 : words & 0x3FFFFFF;
    std::memcpy(place, &bits, sizeof bits);
  }

  void copy(Type type, Register to, Register from) {
    if (to == from) return;
    is_integer(type) ? word(0xAA000000, to, zero, from) : word(0x4EA01C00, to, from, from);  // orr
  }

  void constant(Register to, std::int64_t number) {
    const std::uint32_t filler = number < 0 ? 0xFFFF : 0;
    const auto piece = [&](unsigned index) {
      return static_cast<std::uint32_t>(number >> 16 * index) & 0xFFFF;
    };
    word((number < 0 ? 0x92800000 : 0xD2800000) | (piece(0) ^ filler) << 5, to);  // movn, movz
    for (unsigned index = 1; index < 4; ++index) {
      if (piece(index) != filler) word(0xF2800000 | index << 21 | piece(index) << 5, to);  // movk
    }
  }

  void compute() {
    if (step_.op == Op::broadcast) {  // dup
      return word((is_integer(step_.from) ? 0x4E000C00 : 0x4E000400) | byte_size(step_.type) << 16,
                  out, a);
    }
    if (is_vector(step_.from)) return compute_vectors();
    if (step_.op >= Op::eq && step_.op <= Op::fle)
      return word(0x1A800400 | (compare() ^ 1) << 12, out, zero, zero);  // cset
    is_integer(step_.type) && is_integer(step_.from) ? compute_integers() : compute_floats();
  }

  // --- Scalars -----------------------------------------------------------------------------------

  /// Returns the condition that then holds if the comparison does. After a NaN, so does its
  /// opposite if the comparison does not.
  unsigned compare() {
    if (is_float(step_.from)) {
      word(0x1E202000 | if_long(step_.from, long_lanes), 0, a, b);  // fcmp
    } else {
      word(0x6B000000 | if_long(step_.from, long_registers), zero, a, b);  // cmp
    }
    constexpr std::array conditions{equal,   unequal, less,    not_greater, below,
                                    at_most, equal,   unequal, negative,    at_most};
    return conditions[static_cast<int>(step_.op) - static_cast<int>(Op::eq)];
  }

  void select(std::uint32_t opcode) {
    word(0x6B000000, zero, a, zero);  // cmp
    word(opcode | unequal << 12, out, b, c);
  }

  void compute_integers() {
    const std::uint32_t size = if_long(step_.from, long_registers);
    const auto binary = [&](std::uint32_t opcode) { word(opcode | size, out, a, b); };
    switch (step_.op) {
      case Op::add: return binary(0x0B000000);
      case Op::sub: return binary(0x4B000000);
      case Op::mul: return binary(0x1B007C00);
      case Op::umul_high: return binary(0x9BC07C00);
      case Op::udiv: return binary(0x1AC00800);
      case Op::sdiv: return binary(0x1AC00C00);
      case Op::bit_and: return binary(0x0A000000);
      case Op::bit_or: return binary(0x2A000000);
      case Op::bit_xor: return binary(0x4A000000);
      case Op::shl: return binary(0x1AC02000);
      case Op::lshr: return binary(0x1AC02400);
      case Op::ashr: return binary(0x1AC02800);
      case Op::trailing_zeros:
        word(0x5AC00000 | size, out, std::exchange(a, out));
        [[fallthrough]];                                               // rbit
      case Op::leading_zeros: return word(0x5AC01000 | size, out, a);  // clz
      case Op::count_ones:
        word(size != 0 ? 0x9E670000 : 0x1E270000, temporary_vector, a);  // fmov
        word(0x0E205800, temporary_vector, temporary_vector);            // cnt
        word(0x0E31B800, temporary_vector, temporary_vector);            // addv
        return word(0x1E260000, out, temporary_vector);                  // fmov
      case Op::zext: return word(0x2A000000, out, zero, a);              // mov
      case Op::sext: return word(0x93407C00, out, a);                    // sxtw
      case Op::select: return select(0x9A800000);                        // csel
      default: refuse();
    }
  }

  /// For scalar floats too.
  void combine_bits() {
    switch (step_.op) {
      case Op::bit_and: return word(step_.is_negated ? 0x4E601C00 : 0x4E201C00, out, b, a);  // bic
      case Op::bit_or: return word(0x4EA01C00, out, a, b);
      case Op::bit_xor: return word(0x6E201C00, out, a, b);
      default: refuse();
    }
  }

  void compute_floats() {
    const std::uint32_t size = if_long(is_float(step_.type) ? step_.type : step_.from, long_lanes);
    const auto unary = [&](std::uint32_t opcode) { word(opcode | size, out, a); };
    const auto binary = [&](std::uint32_t opcode) { word(opcode | size, out, a, b); };
    switch (step_.op) {
      case Op::fadd: return binary(0x1E202800);
      case Op::fsub: return binary(0x1E203800);
      case Op::fmul: return binary(0x1E200800);
      case Op::fdiv: return binary(0x1E201800);
      case Op::fma: {
        constexpr std::array by_signs{0x1F000000U, 0x1F208000U, 0x1F008000U,
                                      0x1F200000U};  // fmadd, fnmsub, fmsub, fnmadd
        return binary(by_signs[step_.number] | c << 10);
      }
      case Op::sqrt: return unary(0x1E21C000);
      case Op::rint: return unary(0x1E244000);
      case Op::ceil: return unary(0x1E24C000);
      case Op::floor: return unary(0x1E254000);
      case Op::trunc: return unary(0x1E25C000);
      case Op::fmin:
      case Op::fmax:
        word(0x1E202000 | size, 0, step_.op == Op::fmin ? a : b,
             step_.op == Op::fmin ? b : a);                                         // fcmp
        return binary(0x1E200C00 | negative << 12);                                 // fcsel
      case Op::select: return select(0x1E600C00);                                   // fcsel
      case Op::fconvert: return word(size != 0 ? 0x1E22C000 : 0x1E624000, out, a);  // fcvt
      case Op::signed_to_float:
        return unary(0x1E220000 | if_long(step_.from, long_registers));  // scvtf
      case Op::float_to_signed:
        return unary(0x1E380000 | if_long(step_.type, long_registers));  // fcvtzs
      case Op::bitcast:                                                  // fmov
        return unary((is_float(step_.type) ? 0x1E270000 : 0x1E260000) |
                     if_long(step_.type, long_registers));
      default: return combine_bits();
    }
  }

  // --- Vectors -----------------------------------------------------------------------------------

  /// Each of three instructions overwrites another of the operands.
  void select_lanes(Register mask, Register yes, Register no) {
    if (out == yes) return word(0x6EE01C00, out, no, mask);  // bif
    if (out == no) return word(0x6EA01C00, out, yes, mask);  // bit
    copy(step_.type, out, mask);
    word(0x6E601C00, out, yes, no);  // bsl
  }

  void shift_lanes() {
    const std::uint32_t size = if_long(step_.type, long_lanes);
    const std::uint32_t is_unsigned = step_.op == Op::lshr ? 1U << 29 : 0;
    const auto count = static_cast<unsigned>(step_.number);
    const unsigned width = bit_width(step_.type);
    if (b == no_register && step_.op == Op::shl) return word(0x4F005400, out, a, width + count);
    if (b == no_register) return word(0x4F000400 | is_unsigned, out, a, 2 * width - count);  // sshr
    if (step_.op != Op::shl)
      word(0x6EA0B800 | size, temporary_vector, std::exchange(b, temporary_vector));  // neg
    word(0x4EA04400 | is_unsigned | size, out, a, b);                                 // sshl
  }

  void compute_vectors() {
    const std::uint32_t size = if_long(step_.from, long_lanes);
    const auto unary = [&](std::uint32_t opcode) { word(opcode | size, out, a); };
    const auto binary = [&](std::uint32_t opcode) { word(opcode | size, out, a, b); };
    const auto reversed = [&](std::uint32_t opcode) { word(opcode | size, out, b, a); };
    switch (step_.op) {
      case Op::add: return binary(0x4EA08400);
      case Op::sub: return binary(0x6EA08400);
      case Op::mul: return binary(0x4EA09C00);
      case Op::smul_wide:
      case Op::umul_wide:
        word(0x0EA12800, temporary_vector, a);  // xtn
        word(0x0EA12800, last_spare, b);
        return word(step_.op == Op::smul_wide ? 0x0EA0C000 : 0x2EA0C000, out, temporary_vector,
                    last_spare);  // smull
      case Op::smax: return binary(0x4EA06400);
      case Op::smin: return binary(0x4EA06C00);
      case Op::umax: return binary(0x6EA06400);
      case Op::umin: return binary(0x6EA06C00);
      case Op::shl:
      case Op::lshr:
      case Op::ashr: return shift_lanes();
      case Op::eq: return binary(0x6EA08C00);     // cmeq
      case Op::slt: return reversed(0x4EA03400);  // cmgt
      case Op::feq: return binary(0x4E20E400);    // fcmeq
      case Op::flt: return reversed(0x6EA0E400);  // fcmgt
      case Op::fle: return reversed(0x6E20E400);  // fcmge
      case Op::fadd: return binary(0x4E20D400);
      case Op::fsub: return binary(0x4EA0D400);
      case Op::fmul: return binary(0x6E20DC00);
      case Op::fdiv: return binary(0x6E20FC00);
      case Op::fma: {
        const bool negates = (step_.number & negative_addend) != 0;
        const Register sum =
            (out != c || negates) && (out == a || out == b) ? temporary_vector : out;
        negates ? word(0x6EA0F800 | size, sum, c) : copy(step_.type, sum, c);  // fneg
        word(((step_.number & negative_product) != 0 ? 0x4EA0CC00 : 0x4E20CC00) | size, sum, a,
             b);  // fmls, fmla
        return copy(step_.type, out, sum);
      }
      case Op::sqrt: return unary(0x6EA1F800);
      case Op::rint: return unary(0x4E218800);
      case Op::ceil: return unary(0x4EA18800);
      case Op::floor: return unary(0x4E219800);
      case Op::trunc: return unary(0x4EA19800);
      case Op::fmin:
      case Op::fmax:
        word(0x6EA0E400 | size, temporary_vector, step_.op == Op::fmin ? b : a,
             step_.op == Op::fmin ? a : b);  // fcmgt
        return select_lanes(temporary_vector, a, b);
      case Op::select: return select_lanes(a, b, c);
      case Op::signed_to_float: return unary(0x4E21D800);    // scvtf
      case Op::float_to_signed: return unary(0x4EA1B800);    // fcvtzs
      case Op::permute: return word(0x4E000000, out, a, b);  // tbl
      case Op::mask_bits:
        word(0x4EB1B800, temporary_vector, a);           // addv
        return word(0x1E260000, out, temporary_vector);  // fmov
      default: return combine_bits();
    }
  }

  void widen() {
    const std::uint32_t opcode = step_.op == Op::fconvert ? 0x0E617800   // fcvtl
                                 : step_.op == Op::zext   ? 0x2F20A400   // uxtl
                                                          : 0x0F20A400;  // sxtl
    word(opcode | (step_.number == 1 ? whole_vector : 0), out, a);
    if (step_.op == Op::signed_to_float) word(0x4E61D800, out, out);  // scvtf
  }

  void narrow() {
    if (step_.op == Op::fconvert) {
      word(0x0E616800, temporary_vector, a);  // fcvtn
      word(0x0E616800 | whole_vector, temporary_vector, b);
      return copy(step_.type, out, temporary_vector);
    }
    if (step_.op == Op::float_to_signed) {
      word(0x4EE1B800, temporary_vector, std::exchange(a, temporary_vector));  // fcvtzs
      word(0x4EE1B800, last_spare, std::exchange(b, last_spare));
    }
    word(0x4E801800, out, a, b);  // uzp1
  }

  // --- Memory ------------------------------------------------------------------------------------

  Register base() const {
    return step_.base == Base::frame ? frame : step_.base == Base::data ? image : a;
  }

  /// ldr or str, with whichever kind of offset suits.
  void move(Register held, unsigned bytes) {
    const auto size = static_cast<std::uint32_t>(std::countr_zero(bytes));
    const std::uint32_t opcode = size << 30 | (is_integer(step_.type) ? 0 : 1U << 26) |
                                 (bytes == 16 ? 1U << 23 : 0) |
                                 (step_.kind == Kind::load ? 1U << 22 : 0);
    const std::int64_t offset = step_.number;
    if (offset >= 0 && offset % bytes == 0 && offset / bytes < 4096)
      return word(opcode | 0x39000000 | static_cast<std::uint32_t>(offset / bytes) << 10, held,
                  base());
    if (offset >= -256 && offset < 256)
      return word(opcode | 0x38000000 | static_cast<std::uint32_t>(offset & 0x1FF) << 12, held,
                  base());
    constant(temporary, offset);
    word(opcode | 0x38206800, held, base(), temporary);
  }

  void access() {
    const bool is_load = step_.kind == Kind::load;
    const unsigned bytes =
        step_.width != 0 ? lanes_of(step_.type) * step_.width : bytes_of(step_.type);
    if (step_.width == 0 || !is_vector(step_.type)) return move(is_load ? out : b, bytes);
    if (is_load) {
      move(out, bytes);
      if (step_.width == 1) word(0x2F08A400, out, out);  // uxtl
      return word(0x2F10A400, out, out);
    }
    word(0x0E612800, temporary_vector, b);  // xtn
    if (step_.width == 1) word(0x0E212800, temporary_vector, temporary_vector);
    move(temporary_vector, bytes);
  }

  /// Each acquires and releases, which puts it in a total order with all others, whatever was asked
  /// for.
  void atomic() {
    const std::uint32_t size = if_long(step_.type, 1U << 30);
    const auto op = static_cast<AtomicOp>(step_.number);
    const bool compares = step_.op == Op::compare_exchange;
    if (!compares && op == AtomicOp::read) return word(0x88DFFC00 | size, out, b);  // ldar
    const std::int64_t start = here();
    word(0x885FFC00 | size, temporary, b);  // ldaxr
    if (compares) {
      word(0x6B000000 | size << 1, zero, temporary, a);  // cmp
      branch_by(unequal, 3);
    } else if (op == AtomicOp::add) {
      const Register sum = arm64.integers.spare[0];
      word(0x0B000000 | size << 1, sum, temporary, std::exchange(c, sum));  // add
    }
    word(0x8800FC00 | size, c, b, status);  // stlxr
    word(0x35000000 | static_cast<std::uint32_t>((start - here()) / 4 & 0x7FFFF) << 5,
         status);  // cbnz
    copy(Type::i64, out, temporary);
  }

  bool is_long_code_;
  // The step that is being encoded, and its registers.
  Step step_{};
  Register out = 0, a = 0, b = 0, c = 0;
};

}  // namespace

const Processor arm64{
    .integers = {.usable = 0x1FF8'31FF, .hosts = 0x1FF8'0000, .spare = {9, 10, 11}},
    .vectors = {.usable = 0x0FFF'FFFF, .hosts = 0xFF00, .spare = {28, 29, last_spare}},
    .has_masked_runs = false,
    .has_neon = true};

std::unique_ptr<Assembler> assembler_for_arm64(std::string data, std::int64_t labels,
                                               std::size_t steps) {
  return std::make_unique<Arm64>(std::move(data), labels, steps);
}

}  // namespace kiln::cpu::direct
