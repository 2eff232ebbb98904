#include "targets/cpu/spelling.hpp"

#include <array>
#include <bit>

#include "support/bits.hpp"
#include "support/code_writer.hpp"

namespace kiln::cpu {

using namespace ir;

namespace {

/// LLVM writes a float as the double of that value. A conversion would quieten a signalling NaN.
std::uint64_t bits_as_double(Constant constant) {
  constexpr std::uint64_t exponent = 0x7F80'0000;
  if (constant.type == Type::f64) return constant.bits;
  if ((constant.bits & exponent) != exponent) {
    return std::bit_cast<std::uint64_t>(constant.as_double());
  }
  return constant.bits >> 31 << 63 | low_bits(11) << 52 | (constant.bits & low_bits(23)) << 29;
}

}  // namespace

// The suffix also keeps LLVM from taking a builtin for the C library's function of that name.
std::string symbol(const Module& module, VariableId variable) {
  const Variable& facts = module.variables[variable];
  return format("{}{}.v{}", facts.space == Space::constant ? '@' : '%', identifier(facts.name),
                variable.index);
}

std::string symbol(const Module& module, FunctionId function) {
  return format("@{}.f{}", identifier(module.functions[function].name), function.index);
}

std::string type_name(Type type) {
  constexpr std::array<std::string_view, 6> names{"i1", "i32", "i64", "float", "double", "ptr"};
  return with_lanes_of(type, names[static_cast<int>(element_of(type))]);
}

std::string with_lanes_of(Type type, std::string_view element) {
  return is_vector(type) ? format("<{} x {}>", lanes_of(type), element) : std::string(element);
}

std::string return_type(const Types& results) {
  return results.empty() ? "void" : format("{{{}}}", join(results, ", ", type_name));
}

std::string literal(Constant constant) {
  if (is_vector(constant.type)) {
    const Constant lane{element_of(constant.type), constant.bits};
    return format("splat ({} {})", type_name(lane.type), literal(lane));
  }
  if (constant.type == Type::boolean) return constant.bits != 0 ? "true" : "false";
  if (constant.type == Type::ptr) return "null";
  if (is_integer(constant.type)) return format("{}", constant.as_signed());
  return format("0x{:016X}", bits_as_double(constant));
}

// LLVM's parser declares intrinsics by itself, and works out their overloads.
std::string_view simple_pattern(Op op) {
  switch (op) {
    case Op::smin: return "call {3} @llvm.smin({3} {0}, {3} {1})";
    case Op::smax: return "call {3} @llvm.smax({3} {0}, {3} {1})";
    case Op::umin: return "call {3} @llvm.umin({3} {0}, {3} {1})";
    case Op::umax: return "call {3} @llvm.umax({3} {0}, {3} {1})";
    case Op::freeze: return "freeze {3} {0}";
    case Op::bit_and: return "and {3} {0}, {1}";
    case Op::bit_or: return "or {3} {0}, {1}";
    case Op::bit_xor: return "xor {3} {0}, {1}";
    case Op::funnel_shl: return "call {3} @llvm.fshl({3} {0}, {3} {1}, {3} {2})";
    case Op::fadd: return "fadd {3} {0}, {1}";
    case Op::fsub: return "fsub {3} {0}, {1}";
    case Op::fmul: return "fmul {3} {0}, {1}";
    case Op::fdiv: return "fdiv {3} {0}, {1}";
    case Op::sqrt: return "call {3} @llvm.sqrt({3} {0})";
    case Op::fma: return "call {3} @llvm.fma({3} {0}, {3} {1}, {3} {2})";
    case Op::mad: return "call {3} @llvm.fmuladd({3} {0}, {3} {1}, {3} {2})";
    case Op::fneg: return "fneg {3} {0}";
    case Op::fabs: return "call {3} @llvm.fabs({3} {0})";
    case Op::copysign: return "call {3} @llvm.copysign({3} {0}, {3} {1})";
    case Op::fmin: return "call {3} @llvm.minnum({3} {0}, {3} {1})";
    case Op::fmax: return "call {3} @llvm.maxnum({3} {0}, {3} {1})";
    case Op::floor: return "call {3} @llvm.floor({3} {0})";
    case Op::ceil: return "call {3} @llvm.ceil({3} {0})";
    case Op::trunc: return "call {3} @llvm.trunc({3} {0})";
    case Op::rint: return "call {3} @llvm.rint({3} {0})";
    case Op::eq: return "icmp eq {3} {0}, {1}";
    case Op::ne: return "icmp ne {3} {0}, {1}";
    case Op::slt: return "icmp slt {3} {0}, {1}";
    case Op::sle: return "icmp sle {3} {0}, {1}";
    case Op::ult: return "icmp ult {3} {0}, {1}";
    case Op::ule: return "icmp ule {3} {0}, {1}";
    case Op::feq: return "fcmp oeq {3} {0}, {1}";
    case Op::fne: return "fcmp une {3} {0}, {1}";
    case Op::flt: return "fcmp olt {3} {0}, {1}";
    case Op::fle: return "fcmp ole {3} {0}, {1}";
    case Op::select: return "select {3} {0}, {4} {1}, {4} {2}";
    case Op::zext: return "zext {3} {0} to {4}";
    case Op::sext: return "sext {3} {0} to {4}";
    case Op::low_word: return "trunc {3} {0} to {4}";
    case Op::signed_to_float: return "sitofp {3} {0} to {4}";
    case Op::unsigned_to_float: return "uitofp {3} {0} to {4}";
    case Op::offset: return "getelementptr i8, {3} {0}, {5} {1}";  // Not inbounds: it may leave.
    case Op::within:
    case Op::to_space: return "bitcast {3} {0} to {4}";
    case Op::extract: return "extractelement {3} {0}, i32 {1}";
    case Op::insert: return "insertelement {3} {0}, {5} {2}, i32 {1}";
    default: return "";
  }
}

std::string_view atomic_name(AtomicOp op) {
  constexpr std::array<std::string_view, atomic_op_names.size()> names{
      "", "xchg", "add", "and", "or", "xor", "min", "max", "umin", "umax", "fadd", "fmin", "fmax"};
  return names[static_cast<int>(op)];
}

std::string_view ordering(Order order) {
  constexpr std::array<std::string_view, order_names.size()> names{"monotonic", "acquire",
                                                                   "release", "acq_rel", "seq_cst"};
  return names[static_cast<int>(order)];
}

std::string_view load_ordering(Order order) {
  if (order == Order::release) return ordering(Order::relaxed);
  return ordering(order == Order::acquire_release ? Order::acquire : order);
}

}  // namespace kiln::cpu
