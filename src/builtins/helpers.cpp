#include "builtins/helpers.hpp"

#include <algorithm>
#include <set>

#include "passes/lower/numbers/narrow_doubles.hpp"

namespace kiln::builtins {
namespace {

using namespace ir;
using enum Type;
using passes::Helper;

constexpr Helper wide_integers[] = {
    {Op::udiv, i64, i64, "kiln_udiv"},           {Op::urem, i64, i64, "kiln_urem"},
    {Op::sdiv, i64, i64, "kiln_sdiv"},           {Op::srem, i64, i64, "kiln_srem"},
    {Op::umul_high, i64, i64, "kiln_umul_high"},
};

constexpr Helper soft_floats[] = {
    {Op::signed_to_float, f32, i64, "kiln_i64_to_f32"},
    {Op::unsigned_to_float, f32, i64, "kiln_u64_to_f32"},
    {Op::float_to_signed, i64, f32, "kiln_f32_to_i64"},
    {Op::float_to_unsigned, i64, f32, "kiln_f32_to_i64"},

    {Op::copysign, f64, f64, "kiln_soft_copysign"},
    {Op::fmin, f64, f64, "kiln_soft_fmin"},
    {Op::fmax, f64, f64, "kiln_soft_fmax"},
    {Op::floor, f64, f64, "kiln_soft_floor"},
    {Op::ceil, f64, f64, "kiln_soft_ceil"},
    {Op::trunc, f64, f64, "kiln_soft_trunc"},
    {Op::rint, f64, f64, "kiln_soft_rint"},
    {Op::feq, boolean, f64, "kiln_soft_feq"},
    {Op::fne, boolean, f64, "kiln_soft_fne"},
    {Op::flt, boolean, f64, "kiln_soft_flt"},
    {Op::fle, boolean, f64, "kiln_soft_fle"},
    {Op::fconvert, f64, f32, "kiln_f32_to_f64"},
    {Op::signed_to_float, f64, i32, "kiln_i32_to_f64"},
    {Op::signed_to_float, f64, i64, "kiln_i64_to_f64"},
    {Op::unsigned_to_float, f64, i32, "kiln_u32_to_f64"},
    {Op::unsigned_to_float, f64, i64, "kiln_u64_to_f64"},
    {Op::float_to_signed, i32, f64, "kiln_f64_to_i32"},
    {Op::float_to_signed, i64, f64, "kiln_f64_to_i64"},
    {Op::float_to_unsigned, i32, f64, "kiln_f64_to_i32"},
    {Op::float_to_unsigned, i64, f64, "kiln_f64_to_i64"},
};

constexpr Helper soft_doubles[] = {
    {Op::fadd, f64, f64, "kiln_soft_fadd"}, {Op::fsub, f64, f64, "kiln_soft_fsub"},
    {Op::fmul, f64, f64, "kiln_soft_fmul"}, {Op::fdiv, f64, f64, "kiln_soft_fdiv"},
    {Op::sqrt, f64, f64, "kiln_soft_sqrt"}, {Op::fma, f64, f64, "kiln_soft_fma"},
    {Op::mad, f64, f64, "kiln_soft_fma"},   {Op::fneg, f64, f64, "kiln_soft_fneg"},
    {Op::fabs, f64, f64, "kiln_soft_fabs"}, {Op::fconvert, f32, f64, "kiln_f64_to_f32"},
};

constexpr Helper exact_quotients[] = {{Op::fdiv, f32, f32, "kiln_exact_fdivf"},
                                      {Op::sqrt, f32, f32, "kiln_exact_sqrtf"}};

constexpr Helper fused[] = {{Op::fdiv, f32, f32, "kiln_fused_fdivf"},
                            {Op::sqrt, f32, f32, "kiln_fused_sqrtf"},
                            {Op::fdiv, f64, f64, "kiln_fused_fdiv"},
                            {Op::sqrt, f64, f64, "kiln_fused_sqrt"},
                            {Op::fconvert, f32, f64, "kiln_fused_f64_to_f32"}};

constexpr Helper soft_fma[] = {{Op::fma, f32, f32, "kiln_soft_fmaf"}};
constexpr Helper guarded_fma[] = {{Op::fma, f32, f32, "kiln_guarded_fmaf"}};
constexpr Helper close_fma[] = {{Op::fma, f32, f32, "kiln_close_fmaf"}};

constexpr Helper true_fma[] = {{Op::fma, f32, f32, "kiln_fmaf_by_doubles"},
                               {Op::fma, f64, f64, "kiln_fma_by_doubles"}};

/// The operation, and those that passes may make of it.
std::vector<Op> possible_forms(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::udiv:
    case Op::urem:
    case Op::sdiv:
    case Op::srem: return {instruction.op, Op::umul_high};
    case Op::fdiv: return {Op::fdiv, Op::fmul};
    case Op::rcp_approx: return {Op::fdiv};
    case Op::rsqrt_approx: return {Op::fdiv, Op::sqrt};
    case Op::fmin:
    case Op::fmax: return {instruction.op, Op::flt};
    case Op::feq:
    case Op::fne: return {Op::feq, Op::fne};
    case Op::fma:
    case Op::mad: return {instruction.op, Op::fmul, Op::fadd};
    case Op::atomic: return {Op::fadd, Op::fmin, Op::fmax};
    default: return {instruction.op};
  }
}

class Needs {
 public:
  explicit Needs(const Module& module) {
    for (const Function& function : module.functions) {
      if (function.is_declaration()) add_forms_of(function.name);
      function.walk([&](const Instruction& instruction) { add(function, instruction); });
    }
  }

  std::vector<std::string> names() const { return {names_.begin(), names_.end()}; }

 private:
  void add_forms_of(const std::string& name) {
    for (const char* suffix : {"_fast", "_shader", "_fast_shader", "_pair"}) {
      names_.insert(name + suffix);
      names_.insert(name + "f" + suffix);
    }
    names_.insert(name + "f");
  }

  void add(const Function& function, const Instruction& instruction) {
    const auto is_double = [&](Value value) { return function.type(value) == f64; };
    const bool has_doubles = std::ranges::any_of(instruction.operands, is_double) ||
                             std::ranges::any_of(instruction.results, is_double);
    if (has_doubles) {  // Each mode converts to and from what memory holds.
      add(Op::fconvert, f64, f32);
      add(Op::fconvert, f32, f64);
      add_pair_operation(Op::fadd);  // These two for the run time's test of the device.
      add_pair_operation(Op::fmul);
      names_.emplace(passes::pair_from_bits);
      names_.emplace(passes::pair_to_bits);
    }
    if (instruction.results.size() != 1 || instruction.operands.empty()) return;
    const Type result = function.type(instruction.result());
    const Type operand = function.type(instruction.operands.back());
    const auto narrowed = [](Type type) { return type == f64 ? f32 : type; };
    for (const Op op : possible_forms(instruction)) {
      add(op, result, operand);
      add(op, narrowed(result), narrowed(operand));
      if (has_doubles) add_pair_operation(op);
    }
  }

  void add_pair_operation(Op op) {
    names_.insert(std::string(passes::pair_prefix).append(name(op)));
  }

  void add(Op op, Type result, Type operand) {
    for (const Helper& helper : helpers_) {
      if (helper.op == op && helper.result == result && helper.operand == operand) {
        names_.emplace(helper.name);
      }
    }
  }

  const std::vector<Helper> helpers_ =
      joined({wide_integers, soft_floats, soft_doubles, exact_quotients, fused, soft_fma,
              guarded_fma, close_fma, true_fma});
  std::set<std::string> names_;
};

}  // namespace

Helpers wide_integer_helpers() { return wide_integers; }
Helpers soft_float_helpers() { return soft_floats; }
Helpers soft_double_helpers() { return soft_doubles; }
Helpers fused_helpers() { return fused; }
Helpers soft_fma_helpers() { return soft_fma; }
Helpers guarded_fma_helpers() { return guarded_fma; }
Helpers exact_quotient_helpers() { return exact_quotients; }
Helpers close_fma_helpers() { return close_fma; }
Helpers true_fma_helpers() { return true_fma; }

std::vector<Helper> joined(std::initializer_list<Helpers> lists) {
  std::vector<Helper> all;
  for (const Helpers list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

std::vector<std::string> helpers_for(const Module& module) { return Needs(module).names(); }

}  // namespace kiln::builtins
