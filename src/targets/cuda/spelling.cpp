#include "targets/cuda/spelling.hpp"

#include <algorithm>
#include <array>

#include "support/code_writer.hpp"
#include "support/internal_error.hpp"

namespace kiln::cuda {
namespace {

using namespace ir;

/// In a pattern, {0} is the width of the result, {1} that of the first operand, and {2} the
/// result's register type. An explicit .rn is what forbids ptxas to fuse a multiply with an add.
std::string_view opcode_pattern(Op op) {
  switch (op) {
    case Op::add:
    case Op::offset: return "add.s{0}";
    case Op::is_local: return "isspacep.local";
    case Op::sub: return "sub.s{0}";
    case Op::mul: return "mul.lo.s{0}";
    case Op::umul_high: return "mul.hi.u{0}";
    case Op::smul_wide: return "mul.wide.s32";
    case Op::umul_wide: return "mul.wide.u32";
    case Op::sdiv: return "div.s{0}";
    case Op::udiv: return "div.u{0}";
    case Op::srem: return "rem.s{0}";
    case Op::urem: return "rem.u{0}";
    case Op::smin: return "min.s{0}";
    case Op::smax: return "max.s{0}";
    case Op::umin: return "min.u{0}";
    case Op::umax: return "max.u{0}";
    case Op::bit_and: return "and.{2}";
    case Op::bit_or: return "or.{2}";
    case Op::bit_xor: return "xor.{2}";
    case Op::shl: return "shl.b{0}";
    case Op::lshr: return "shr.u{0}";
    case Op::ashr: return "shr.s{0}";
    case Op::count_ones: return "popc.b{1}";
    case Op::leading_zeros: return "clz.b{1}";
    case Op::fadd: return "add.rn.f{0}";
    case Op::fsub: return "sub.rn.f{0}";
    case Op::fmul: return "mul.rn.f{0}";
    case Op::fdiv: return "div.rn.f{0}";
    case Op::sqrt: return "sqrt.rn.f{0}";
    case Op::fma:
    case Op::mad: return "fma.rn.f{0}";
    case Op::fneg: return "neg.f{0}";
    case Op::fabs: return "abs.f{0}";
    case Op::fmin: return "min.f{0}";
    case Op::fmax: return "max.f{0}";
    case Op::floor: return "cvt.rmi.f{0}.f{0}";
    case Op::ceil: return "cvt.rpi.f{0}.f{0}";
    case Op::trunc: return "cvt.rzi.f{0}.f{0}";
    case Op::rint: return "cvt.rni.f{0}.f{0}";
    case Op::exp2_approx: return "ex2.approx.ftz.f32";
    case Op::rcp_approx: return "rcp.approx.ftz.f32";
    case Op::sqrt_approx: return "sqrt.approx.ftz.f32";
    case Op::rsqrt_approx: return "rsqrt.approx.ftz.f32";
    case Op::log2_approx: return "lg2.approx.ftz.f32";
    case Op::sin_approx: return "sin.approx.ftz.f32";
    case Op::cos_approx: return "cos.approx.ftz.f32";
    case Op::add_halves: return "add.rn.f16x2";
    case Op::sub_halves: return "sub.rn.f16x2";
    case Op::mul_halves: return "mul.rn.f16x2";
    case Op::eq: return "setp.eq.s{1}";
    case Op::ne: return "setp.ne.s{1}";
    case Op::slt: return "setp.lt.s{1}";
    case Op::sle: return "setp.le.s{1}";
    case Op::ult: return "setp.lt.u{1}";
    case Op::ule: return "setp.le.u{1}";
    case Op::feq: return "setp.eq.f{1}";
    case Op::fne: return "setp.neu.f{1}";
    case Op::flt: return "setp.lt.f{1}";
    case Op::fle: return "setp.le.f{1}";
    case Op::zext: return "cvt.u64.u32";
    case Op::sext: return "cvt.s64.s32";
    case Op::low_word: return "cvt.u32.u64";
    case Op::signed_to_float: return "cvt.rn.f{0}.s{1}";
    case Op::unsigned_to_float: return "cvt.rn.f{0}.u{1}";
    case Op::float_to_signed: return "cvt.rzi.s{0}.f{1}";
    case Op::float_to_unsigned: return "cvt.rzi.u{0}.f{1}";
    case Op::bitcast:
    case Op::within: return "mov.b{0}";
    default: return "";
  }
}

std::string_view operation_stem(const Instruction& atomic) {
  if (atomic.op == Op::compare_exchange) return "cas.b";
  switch (atomic.atomic_op()) {
    case AtomicOp::exchange: return "exch.b";
    case AtomicOp::add: return "add.u";
    case AtomicOp::bit_and: return "and.b";
    case AtomicOp::bit_or: return "or.b";
    case AtomicOp::bit_xor: return "xor.b";
    case AtomicOp::smin: return "min.s";
    case AtomicOp::smax: return "max.s";
    case AtomicOp::umin: return "min.u";
    case AtomicOp::umax: return "max.u";
    case AtomicOp::fadd: return "add.f";
    default: throw InternalError("PTX has no such atomic operation");
  }
}

std::string_view scope_name(Scope scope) { return scope == Scope::group ? "cta" : "gpu"; }

std::string scope_and_space(const Attributes& attributes) {
  return format("{}{}", scope_name(attributes.scope), state_space(attributes.space));
}

std::string atomic_operation(const Function& function, const Instruction& atomic) {
  return format("{}{}", operation_stem(atomic), bit_width(function.accessed_type(atomic)));
}

std::string atomic_opcode(const Function& function, const Instruction& atomic) {
  // A sequential one follows a fence, which the printer adds.
  constexpr std::array<std::string_view, 5> orders{"relaxed", "acquire", "release", "acq_rel",
                                                   "acq_rel"};
  const Attributes& attributes = atomic.attributes;
  const std::string where = scope_and_space(attributes);
  if (atomic.op == Op::atomic && atomic.atomic_op() == AtomicOp::read) {
    return format("ld.{}.{}.b{}", attributes.order == Order::relaxed ? "relaxed" : "acquire", where,
                  bit_width(function.accessed_type(atomic)));
  }
  return format("atom.{}.{}.{}", orders[static_cast<int>(attributes.order)], where,
                atomic_operation(function, atomic));
}

}  // namespace

// No identifier has a dollar sign, so these meet neither each other nor the entry's name.
std::string symbol(const Module& module, VariableId variable) {
  return format("{}$v{}", identifier(module.variables[variable].name), variable.index);
}

std::string symbol(const Module& module, FunctionId function) {
  return format("{}$f{}", identifier(module.functions[function].name), function.index);
}

std::string_view state_space(Space space) {
  switch (space) {
    case Space::generic: break;
    case Space::local: return ".local";
    case Space::shared: return ".shared";
    case Space::arguments: return ".param";
    case Space::constant:  // .const is small, and slow unless a whole warp reads one address.
    case Space::buffer: return ".global";
  }
  return "";
}

std::string declare_bytes(const Module& module, VariableId variable) {
  const Variable& facts = module.variables[variable];
  return format("{} .align {} .b8 {}[{}]", state_space(facts.space), facts.alignment,
                symbol(module, variable), std::max<std::uint64_t>(facts.size, 1));
}

std::string_view register_type(Type type) {
  constexpr std::array<std::string_view, 6> names{"pred", "b32", "b64", "f32", "f64", "b64"};
  return names[static_cast<int>(type)];
}

std::string literal(Constant constant) {
  if (constant.type == Type::f32) return format("0f{:08X}", constant.bits);
  if (constant.type == Type::f64) return format("0d{:016X}", constant.bits);
  return format("{}", constant.as_signed());
}

std::string simple_opcode(const Function& function, const Instruction& instruction) {
  if (!is_pure(instruction.op) || instruction.operands.empty()) return "";
  const Type result = function.type(instruction.result());
  if (instruction.op == Op::fconvert) return result == Type::f32 ? "cvt.rn.f32.f64" : "cvt.f64.f32";
  if (instruction.op == Op::to_space) {
    return format("cvta.to{}.u64", state_space(instruction.attributes.space));
  }
  return format(fmt::runtime(opcode_pattern(instruction.op)), bit_width(result),
                bit_width(function.type(instruction.operands[0])), register_type(result));
}

std::string access_opcode(const Function& function, const Instruction& access) {
  const Type type = function.accessed_type(access);
  if (access.op != Op::load && access.op != Op::store) return atomic_opcode(function, access);

  const Attributes& attributes = access.attributes;
  const bool others_see_it =
      attributes.space != Space::local && attributes.space != Space::arguments;
  const bool is_volatile = attributes.is_volatile && others_see_it;
  const std::string_view space = state_space(attributes.space);
  const bool is_cached = attributes.read_only && !is_volatile && space == ".global";
  const std::uint32_t items = function.accessed_bytes(access) / byte_size(type);
  return format("{}{}{}{}{}.{}", access.op == Op::load ? "ld" : "st",
                is_volatile ? ".volatile" : "", space, is_cached ? ".nc" : "",
                items > 1 ? format(".v{}", items) : "",
                attributes.width != 0 ? format("u{}", 8 * attributes.width)
                                      : std::string(register_type(type)));
}

std::string reduction_opcode(const Function& function, const Instruction& atomic) {
  const Order order = atomic.attributes.order;
  if (atomic.op != Op::atomic || atomic.atomic_op() <= AtomicOp::exchange ||
      (order != Order::relaxed && order != Order::release)) {
    return "";
  }
  return format("red.{}.{}.{}", order == Order::relaxed ? "relaxed" : "release",
                scope_and_space(atomic.attributes), atomic_operation(function, atomic));
}

std::string fence_opcode(const Attributes& attributes) {
  return format("fence.{}.{}", attributes.order == Order::sequential ? "sc" : "acq_rel",
                scope_name(attributes.scope));
}

}  // namespace kiln::cuda
