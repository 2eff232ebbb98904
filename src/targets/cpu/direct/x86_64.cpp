// Each opcode has its mnemonic beside it, for floats where one stands for several types.
#include <algorithm>
#include <optional>
#include <tuple>

#include "support/format.hpp"
#include "support/internal_error.hpp"
#include "targets/cpu/direct/x86_encoder.hpp"

namespace kiln::cpu::direct {
namespace {

using namespace ir;

enum IntegerRegister : std::uint8_t { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9 };

constexpr Register frame = rbp;
constexpr Register first_spare = 0, last_spare = 2;  // Of the vectors.
constexpr Register k1 = 1;

class X86 final : public X86Encoder {
 public:
  using X86Encoder::X86Encoder;

  std::size_t enter(std::int64_t label, bool is_entry) override {
    align(32);
    same_as_k1_ = no_register;
    bind(label);
    const std::int64_t start = here();
    if (!is_entry) return start;
    put(0xFA1E'0FF3, 4);  // endbr64
    put(0x55, 1);         // push rbp
    copy(Type::i64, frame, rsi);
    std::int64_t place = 0;
    for (const Register parameter : {rdi, rdx, rcx, r8, r9})
      legacy({plain, one_byte, 0x89, true}, parameter, {frame, std::exchange(place, place + 8)});
    return start;
  }

  void leave(bool is_entry) override {
    if (is_entry) put(0x5D'77F8C5, 4);  // vzeroupper, pop rbp
    put(0xC3, 1);                       // ret
  }

  void encode(const Step& step) override {
    step_ = step;
    out = step.out;
    std::tie(a, b, c) = std::tuple_cat(step.in);
    if (is_fetch()) {
      unfetched_[out] = {address(), bytes()};
    } else {
      if (!may_read_memory())
        for (Register spare = first_spare; spare <= last_spare; ++spare) held(spare);
      encode_step();
    }
    const bool sets_vector = out != no_register && is_in_vector_register(step.type);
    if (step.kind == Kind::label || step.kind == Kind::call || (sets_vector && out == same_as_k1_))
      same_as_k1_ = no_register;
    if (step.op >= Op::eq && step.op <= Op::fle && bytes() == 64)
      same_as_k1_ = is_long(step.from) ? no_register : out;
  }

 private:
  void encode_step() {
    const Step& step = step_;
    switch (step.kind) {
      case Kind::compute: return compute();
      case Kind::widen: return widen();
      case Kind::narrow: return narrow();
      case Kind::constant: return constant();
      case Kind::copy: return copy(step.type, out, a);
      case Kind::address: return legacy({plain, one_byte, 0x8D, true}, out, address());  // lea
      case Kind::load: return is_integer(step.type) ? load_integer() : load_vector();
      case Kind::store: return is_integer(step.type) ? store_integer() : store_vector();
      case Kind::atomic: return atomic();
      case Kind::fence:  // mfence. Plain accesses keep any weaker order.
        return put(0xF0AE0F, static_cast<Order>(step.number) == Order::sequential ? 3 : 0);
      case Kind::label: return bind(step.number);
      case Kind::jump: return jump(0xE9, 1, step.number);
      case Kind::branch:
        return jump(0x800F | (compare() ^ (step.is_negated ? 1 : 0)) << 8, 2, step.number);
      case Kind::call: return jump(0xE8, 1, step.number);
      default: return put(0x0B0F, 2);  // ud2
    }
  }

  static bool is_long(Type type) { return bit_width(type) == 64; }
  unsigned bytes() const { return std::max(bytes_of(step_.type), bytes_of(step_.from)); }

  [[noreturn]] void refuse() const {
    throw InternalError(format("x86-64 has no `{}` of {}", name(step_.op), name(step_.from)));
  }

  // --- Operands in memory ------------------------------------------------------------------------
  // A vector that is bound for a spare register has one use, and that can often read it where it
  // is.

  struct Unfetched {
    Operand place;
    unsigned bytes;
  };

  bool is_fetch() const {
    return step_.kind == Kind::load && is_vector(step_.type) && out <= last_spare &&
           step_.base != Base::first_input && step_.width == 0 && c == no_register;
  }

  /// Such a step passes each input through `held` or `anywhere`.
  bool may_read_memory() const {
    constexpr std::array ops{Op::fadd, Op::fsub, Op::fmul, Op::fdiv,    Op::fmin,   Op::fmax,
                             Op::fma,  Op::add,  Op::sub,  Op::mul,     Op::eq,     Op::slt,
                             Op::feq,  Op::flt,  Op::fle,  Op::bit_and, Op::bit_or, Op::bit_xor};
    return step_.kind == Kind::compute && is_vector(step_.from) &&
           std::ranges::find(ops, step_.op) != ops.end();
  }

  bool is_unfetched(Register input) const { return input <= last_spare && unfetched_[input]; }

  Operand anywhere(Register input) {
    return is_unfetched(input) ? std::exchange(unfetched_[input], {})->place : Operand(input);
  }

  void fetch(Register to, Register input) {
    const unsigned size = unfetched_[input]->bytes;
    vex({plain, x0F, 0x10}, size, to, 0, anywhere(input));  // vmovups
  }

  Register held(Register input) {
    if (is_unfetched(input)) fetch(input, input);
    return input;
  }

  // --- Any type ----------------------------------------------------------------------------------

  void compute() {
    if (step_.op == Op::broadcast) return broadcast();
    if (is_vector(step_.from)) return compute_vectors();
    if (step_.op >= Op::eq && step_.op <= Op::fle) {
      legacy({plain, x0F, 0x90 | compare()}, 0, rax);  // setcc
      return legacy({plain, x0F, 0xB6}, out, rax);     // movzx
    }
    is_integer(step_.type) && is_integer(step_.from) ? compute_integers() : compute_floats();
  }

  void copy(Type type, Register to, Register from) {
    if (to == from) return;
    if (is_integer(type)) return legacy({plain, one_byte, 0x8B, true}, to, from);  // mov
    vex({plain, x0F, 0x28}, bytes_of(type), to, 0, from);                          // vmovaps
  }

  // --- Integers ----------------------------------------------------------------------------------

  void constant() {
    const bool is_short = step_.number == static_cast<std::uint32_t>(step_.number);
    if (!is_short || out >= r8) put(0x40 | (is_short ? 0 : 8) | out >> 3, 1);
    put(0xB8 | (out & 7), 1);  // mov
    put(step_.number, is_short ? 4 : 8);
  }

  /// Returns the code of the condition that then holds if the comparison does.
  unsigned compare() {
    enum Condition : std::uint8_t {
      below = 2,
      at_least,
      equal,
      unequal,
      at_most,
      above,
      less = 12,
      not_greater = 14
    };
    const bool is_wide = is_long(step_.from);
    if (step_.op == Op::flt || step_.op == Op::fle) {
      vex({is_wide ? x66 : plain, x0F, 0x2E}, 0, b, 0, a);  // vucomiss, for which a NaN is below.
      return step_.op == Op::flt ? above : at_least;
    }
    if (is_float(step_.from)) {
      vex({is_wide ? xF2 : xF3, x0F, 0xC2}, 0, last_spare, a, b);  // vcmpeqss
      put(0, 1);
      vex({x66, x0F, 0x7E}, 0, last_spare, 0, rax);  // vmovd
      legacy({plain, one_byte, 0x85}, rax, rax);     // test
      return step_.op == Op::feq ? unequal : equal;
    }
    legacy({plain, one_byte, 0x3B, is_wide}, a, b);  // cmp
    constexpr std::array conditions{equal, unequal, less, not_greater, below, at_most};
    return conditions[static_cast<int>(step_.op) - static_cast<int>(Op::eq)];
  }

  /// For an instruction that overwrites its first operand.
  void update(Map map, unsigned byte) {
    if (out == b && step_.op != Op::sub) std::swap(a, b);
    const Register target = out == b && a != b ? Register{rdx} : out;
    copy(Type::i64, target, a);
    legacy({plain, map, byte, is_long(step_.type)}, target, b);
    copy(Type::i64, out, target);
  }

  /// For one that takes its first operand from rax.
  void through_rax(unsigned extension, Register result) {
    const bool is_wide = is_long(step_.type);
    copy(Type::i64, rax, a);
    if (step_.op == Op::sdiv) put(is_wide ? 0x9948 : 0x99, is_wide ? 2 : 1);  // cdq
    if (step_.op == Op::udiv) legacy({plain, one_byte, 0x33}, rdx, rdx);      // xor
    legacy({plain, one_byte, 0xF7, is_wide}, extension, b);
    copy(Type::i64, out, result);
  }

  void compute_integers() {
    const bool is_wide = is_long(step_.from);
    switch (step_.op) {
      case Op::add: return update(one_byte, 0x03);
      case Op::sub: return update(one_byte, 0x2B);
      case Op::mul: return update(x0F, 0xAF);  // imul
      case Op::bit_and: return update(one_byte, 0x23);
      case Op::bit_or: return update(one_byte, 0x0B);
      case Op::bit_xor: return update(one_byte, 0x33);
      case Op::umul_high: return through_rax(4, rdx);                             // mul
      case Op::udiv: return through_rax(6, rax);                                  // div
      case Op::sdiv: return through_rax(7, rax);                                  // idiv
      case Op::shl: return vex({x66, x0F38, 0xF7, is_wide}, 0, out, b, a);        // shlx
      case Op::lshr: return vex({xF2, x0F38, 0xF7, is_wide}, 0, out, b, a);       // shrx
      case Op::ashr: return vex({xF3, x0F38, 0xF7, is_wide}, 0, out, b, a);       // sarx
      case Op::count_ones: return legacy({xF3, x0F, 0xB8, is_wide}, out, a);      // popcnt
      case Op::leading_zeros: return legacy({xF3, x0F, 0xBD, is_wide}, out, a);   // lzcnt
      case Op::trailing_zeros: return legacy({xF3, x0F, 0xBC, is_wide}, out, a);  // tzcnt
      case Op::zext: return legacy({plain, one_byte, 0x8B}, out, a);              // mov
      case Op::sext: return legacy({plain, one_byte, 0x63, true}, out, a);        // movsxd
      case Op::select:
        legacy({plain, one_byte, 0x85}, a, a);                          // test
        if (out == b) return legacy({plain, x0F, 0x44, true}, out, c);  // cmove
        copy(Type::i64, out, c);
        return legacy({plain, x0F, 0x45, true}, out, b);  // cmovne
      default: refuse();
    }
  }

  // --- Floats and vectors ------------------------------------------------------------------------

  /// Most operations on floats have one opcode for all four forms.
  Opcode of_floats(unsigned byte) const {
    const bool is_wide = is_long(step_.from);
    if (is_vector(step_.from)) return {is_wide ? x66 : plain, x0F, byte, is_wide};
    return {is_wide ? xF2 : xF3, x0F, byte};
  }

  void binary(Opcode opcode) { vex(opcode, bytes(), out, held(a), anywhere(b)); }
  /// A scalar's form takes the register's other lanes from somewhere.
  void unary(Opcode opcode) { vex(opcode, bytes(), out, is_vector(step_.from) ? 0 : a, a); }

  void round(unsigned mode) {
    const bool is_wide = is_long(step_.from);
    unary({x66, x0F3A, (is_vector(step_.from) ? 0x08U : 0x0AU) + (is_wide ? 1 : 0),
           is_wide});  // vroundps
    put(8 | mode, 1);
  }

  void multiply_and_add() {
    const auto form = [&](unsigned byte) {
      return Opcode{
          x66, x0F38,
          byte + 2 * static_cast<unsigned>(step_.number) + (is_vector(step_.type) ? 0 : 1),
          is_long(step_.type)};
    };
    if (out == b || (out != a && is_unfetched(a))) std::swap(a, b);
    held(a);
    if (out == a) return vex(form(0xA8), bytes(), out, held(b), anywhere(c));  // vfmadd213ps
    is_unfetched(c) ? fetch(out, c) : copy(step_.type, out, c);
    vex(form(0xB8), bytes(), out, a, anywhere(b));  // vfmadd231ps
  }

  void blend(Register mask) {
    vex({x66, x0F3A, is_vector(step_.type) || !is_long(step_.type) ? 0x4AU : 0x4BU}, bytes(), out,
        c, b);  // vblendvps
    put(mask << 4, 1);
  }

  /// What scalars and vectors have in common.
  void compute_any_floats() {
    switch (step_.op) {
      case Op::fadd: return binary(of_floats(0x58));
      case Op::fmul: return binary(of_floats(0x59));
      case Op::fsub: return binary(of_floats(0x5C));
      case Op::fmin: return binary(of_floats(0x5D));
      case Op::fdiv: return binary(of_floats(0x5E));
      case Op::fmax: return binary(of_floats(0x5F));
      case Op::sqrt: return unary(of_floats(0x51));
      case Op::fma: return multiply_and_add();
      case Op::rint: return round(0);
      case Op::floor: return round(1);
      case Op::ceil: return round(2);
      case Op::trunc: return round(3);
      case Op::bit_and: return binary({x66, x0F, step_.is_negated ? 0xDFU : 0xDBU});  // vpand
      case Op::bit_or: return binary({x66, x0F, 0xEB});                               // vpor
      case Op::bit_xor: return binary({x66, x0F, 0xEF});                              // vpxor
      default: refuse();
    }
  }

  void move_to_vector(Register to) {
    vex({x66, x0F, 0x6E, is_long(step_.type)}, 0, to, 0, a);
  }  // vmovd

  void compute_floats() {
    const bool is_wide = is_long(step_.type);
    switch (step_.op) {
      case Op::bitcast:
        if (is_float(step_.type)) return move_to_vector(out);
        return vex({x66, x0F, 0x7E, is_wide}, 0, a, 0, out);  // vmovd
      case Op::fconvert: return unary(of_floats(0x5A));       // vcvtss2sd
      case Op::signed_to_float:
        vex({plain, x0F, 0x57}, 0, last_spare, last_spare,
            last_spare);  // vxorps, to wait for nothing.
        return vex({is_wide ? xF2 : xF3, x0F, 0x2A, is_long(step_.from)}, 0, out, last_spare,
                   a);  // vcvtsi2ss
      case Op::float_to_signed:
        return vex({is_long(step_.from) ? xF2 : xF3, x0F, 0x2C, is_wide}, 0, out, 0,
                   a);  // vcvttss2si
      case Op::select:
        copy(Type::i64, rax, std::exchange(a, rax));
        legacy({plain, one_byte, 0xC1, is_wide}, 4, rax);  // shl, to where a float has its sign.
        put(bit_width(step_.type) - 1, 1);
        move_to_vector(first_spare);
        return blend(first_spare);
      default: return compute_any_floats();
    }
  }

  void broadcast() {
    const bool is_wide = is_long(step_.type);
    if (is_integer(step_.from) && bytes() == 64)
      return vex({x66, x0F38, 0x7C, is_wide}, 64, out, 0, a);
    if (is_integer(step_.from)) {
      move_to_vector(out);
      a = out;
    }
    vex({x66, x0F38, is_wide ? 0x59U : 0x58U, is_wide && bytes() == 64}, bytes(), out, 0,
        a);  // vpbroadcastd
  }

  void set_k1(Register mask) {
    if (std::exchange(same_as_k1_, mask) != mask)
      vex({xF3, x0F38, 0x39}, 64, k1, 0, mask);  // vpmovd2m
  }

  /// With 64 bytes it gives a bit for each lane, which is then spread over that.
  void compare_lanes(Opcode opcode, std::optional<unsigned> predicate = {}) {
    Operand right = anywhere(b);
    if (predicate && right.base == no_register)
      --right.offset;  // That is from the instruction's end.
    vex(opcode, bytes(), bytes() == 64 ? k1 : out, held(a), right);
    if (predicate) put(*predicate, 1);
    if (bytes() == 64) vex({xF3, x0F38, 0x38, opcode.is_wide}, 64, out, 0, k1);  // vpmovm2d
  }

  void select_lanes() {
    if (bytes() < 64) return blend(a);
    if (a == same_as_k1_)
      return vex({x66, x0F38, 0x65}, 64, out, c, b, Masking::merges);  // vblendmps
    // vpternlogd overwrites one of the three, and its last byte is the table for their order.
    const unsigned table = out == b ? 0xE2 : out == c ? 0xB8 : 0xCA;
    if (table == 0xCA) copy(step_.type, out, a);
    vex({x66, x0F3A, 0x25}, 64, out, table == 0xCA ? b : a, table == 0xB8 ? b : c);
    put(table, 1);
  }

  void shift_lanes(unsigned by_lanes, unsigned by_number) {
    const bool is_wide = is_long(step_.type);
    if (b != no_register) return binary({x66, x0F38, by_lanes, is_wide});           // vpsllvd
    vex({x66, x0F, is_wide ? 0x73U : 0x72U, is_wide}, bytes(), by_number, out, a);  // vpslld
    put(step_.number, 1);
  }

  void compute_vectors() {
    const bool is_wide = is_long(step_.from);
    const auto of_integers = [&](unsigned narrow, Map wide_map, unsigned wide) {
      return is_wide ? Opcode{x66, wide_map, wide, true} : Opcode{x66, x0F, narrow};
    };
    switch (step_.op) {
      case Op::add: return binary(of_integers(0xFE, x0F, 0xD4));    // vpaddd
      case Op::sub: return binary(of_integers(0xFA, x0F, 0xFB));    // vpsubd
      case Op::mul: return binary({x66, x0F38, 0x40});              // vpmulld
      case Op::smul_wide: return binary({x66, x0F38, 0x28, true});  // vpmuldq
      case Op::umul_wide: return binary({x66, x0F, 0xF4, true});    // vpmuludq
      case Op::smin: return binary({x66, x0F38, 0x39});             // vpminsd
      case Op::umin: return binary({x66, x0F38, 0x3B});             // vpminud
      case Op::smax: return binary({x66, x0F38, 0x3D});             // vpmaxsd
      case Op::umax: return binary({x66, x0F38, 0x3F});             // vpmaxud
      case Op::shl: return shift_lanes(0x47, 6);
      case Op::lshr: return shift_lanes(0x45, 2);
      case Op::ashr: return shift_lanes(0x46, 4);
      case Op::eq: return compare_lanes(of_integers(0x76, x0F38, 0x29));  // vpcmpeqd
      case Op::slt:
        std::swap(a, b);
        return compare_lanes(of_integers(0x66, x0F38, 0x37));  // vpcmpgtd
      case Op::feq: return compare_lanes(of_floats(0xC2), 0);  // vcmpps
      case Op::flt: return compare_lanes(of_floats(0xC2), 1);
      case Op::fle: return compare_lanes(of_floats(0xC2), 2);
      case Op::select: return select_lanes();
      case Op::signed_to_float: return unary({plain, x0F, 0x5B});  // vcvtdq2ps
      case Op::float_to_signed: return unary({xF3, x0F, 0x5B});    // vcvttps2dq
      case Op::permute:
        if (bytes() == 16) return binary({x66, x0F38, 0x0C});  // vpermilps
        return vex({x66, x0F38, 0x36}, bytes(), out, b, a);    // vpermd
      case Op::mask_bits:
        if (bytes() < 64) return unary({plain, x0F, 0x50});  // vmovmskps
        set_k1(a);
        return vex({plain, x0F, 0x93}, 0, out, 0, k1);  // kmovw
      default: return compute_any_floats();
    }
  }

  void take_upper_half(Register to, Register from) {
    if (bytes() == 16) return vex({x66, x0F, 0x6D}, 16, to, from, from);     // vpunpckhqdq
    vex({x66, x0F3A, bytes() == 64 ? 0x3BU : 0x39U}, bytes(), from, 0, to);  // vextracti128
    put(1, 1);
  }

  void widen() {
    if (step_.number == 1) take_upper_half(out, std::exchange(a, out));
    switch (step_.op) {
      case Op::sext: return unary({x66, x0F38, 0x25});           // vpmovsxdq
      case Op::zext: return unary({x66, x0F38, 0x35});           // vpmovzxdq
      case Op::fconvert: return unary({plain, x0F, 0x5A});       // vcvtps2pd
      case Op::signed_to_float: return unary({xF3, x0F, 0xE6});  // vcvtdq2pd
      default: refuse();
    }
  }

  void narrow() {
    if (step_.op == Op::low_word && bytes() < 64) {
      binary({plain, x0F, 0xC6});  // vshufps, within each 16 bytes.
      put(0x88, 1);
      if (bytes() == 16) return;
      vex({x66, x0F3A, 0x00, true}, 32, out, 0, out);  // vpermq
      return put(0xD8, 1);
    }
    const auto convert = [&](Register to, Register from) {
      if (step_.op == Op::low_word) return vex({xF3, x0F38, 0x35}, 64, from, 0, to);  // vpmovqd
      vex(of_floats(step_.op == Op::fconvert ? 0x5A : 0xE6), bytes(), to, 0,
          from);  // vcvtpd2ps, vcvttpd2dq
    };
    convert(last_spare, b);
    convert(out, a);
    if (bytes() == 16) return vex({x66, x0F, 0x6C}, 16, out, out, last_spare);        // vpunpcklqdq
    vex({x66, x0F3A, bytes() == 64 ? 0x3AU : 0x38U}, bytes(), out, out, last_spare);  // vinserti128
    put(1, 1);
  }

  // --- Memory ------------------------------------------------------------------------------------

  Operand address() const {
    return {step_.base == Base::frame  ? frame
            : step_.base == Base::data ? no_register
                                       : a,
            step_.number};
  }

  void load_integer() {
    if (step_.width != 0)
      return legacy({plain, x0F, 0xB5U + step_.width}, out, address());    // movzx
    legacy({plain, one_byte, 0x8B, is_long(step_.type)}, out, address());  // mov
  }

  void store_integer() {
    legacy({step_.width == 2 ? x66 : plain, one_byte, step_.width == 1 ? 0x88U : 0x89U,
            is_long(step_.type)},
           b, address(), /*has_byte=*/step_.width == 1);  // mov
  }

  /// vmovups or vmovss, with the opcode of a load or a store.
  void move_whole(unsigned byte, Register held, Masking masking = Masking::none) {
    const Prefix prefix = is_vector(step_.type) ? plain : is_long(step_.type) ? xF2 : xF3;
    vex({prefix, x0F, byte}, bytes(), held, 0, address(), masking);
  }

  void load_vector() {
    if (step_.width != 0)
      return vex({x66, x0F38, step_.width == 1 ? 0x31U : 0x33U}, bytes(), out, 0,
                 address());  // vpmovzxbd
    if (c == no_register) return move_whole(0x10, out);
    if (bytes() < 64) return vex({x66, x0F38, 0x2C}, bytes(), out, c, address());  // vmaskmovps
    set_k1(c);
    move_whole(0x10, out, Masking::zeroes);
  }

  void store_vector() {
    if (step_.width != 0) return store_narrow_lanes();
    if (c == no_register) return move_whole(0x11, b);
    if (bytes() < 64) return vex({x66, x0F38, 0x2E}, bytes(), b, c, address());  // vmaskmovps
    set_k1(c);
    move_whole(0x11, b, Masking::merges);
  }

  void store_narrow_lanes() {
    const bool has_bytes = step_.width == 1;
    if (bytes() == 64)
      return vex({xF3, x0F38, has_bytes ? 0x31U : 0x33U}, 64, b, 0, address());  // vpmovdb
    // Packing saturates, so the upper bits go first.
    for (const auto& [extension, from] : {std::pair(6U, b), std::pair(2U, first_spare)}) {
      vex({x66, x0F, 0x72}, bytes(), extension, first_spare, from);  // vpslld, vpsrld
      put(32 - 8 * step_.width, 1);
    }
    if (bytes() == 32) take_upper_half(last_spare, first_spare);
    vex({x66, x0F38, 0x2B}, 16, first_spare, first_spare, last_spare);                // vpackusdw
    if (has_bytes) vex({x66, x0F, 0x67}, 16, first_spare, first_spare, first_spare);  // vpackuswb
    const unsigned stored = lanes_of(step_.type) * step_.width;
    vex({stored == 4   ? xF3
         : stored == 8 ? xF2
                       : plain,
         x0F, 0x11},
        16, first_spare, 0, address());  // vmovss
  }

  /// Each is in a total order with all others, whatever was asked for.
  void atomic() {
    const bool is_wide = is_long(step_.type);
    const Operand place{b, 0};
    const auto op = static_cast<AtomicOp>(step_.number);
    const bool compares = step_.op == Op::compare_exchange;
    if (!compares && op == AtomicOp::read)
      return legacy({plain, one_byte, 0x8B, is_wide}, out, place);
    copy(Type::i64, rax, compares ? a : c);
    put(0xF0, 1);  // lock
    if (compares) {
      legacy({plain, x0F, 0xB1, is_wide}, c, place);  // cmpxchg
    } else if (op == AtomicOp::add) {
      legacy({plain, x0F, 0xC1, is_wide}, rax, place);  // xadd
    } else {
      legacy({plain, one_byte, 0x87, is_wide}, rax, place);  // xchg
    }
    copy(Type::i64, out, rax);
  }

  // The step that is being encoded, and its registers.
  Step step_{};
  Register out = 0, a = 0, b = 0, c = 0;

  std::array<std::optional<Unfetched>, last_spare + 1> unfetched_;
  Register same_as_k1_ = no_register;  ///< The vector whose lanes k1 has the bits of.
};

}  // namespace

const Processor x86_64{
    .integers = {.usable = 0xFFC8, .hosts = 0xF008, .spare = {rax, rcx, rdx}},
    .vectors = {.usable = 0xFFF8, .hosts = 0, .spare = {first_spare, 1, last_spare}},
    .has_masked_runs = true,
    .has_neon = false};

std::unique_ptr<Assembler> assembler_for_x86_64(std::string data, std::int64_t labels,
                                                std::size_t /*steps*/) {
  return std::make_unique<X86>(std::move(data), labels);
}

}  // namespace kiln::cpu::direct
