#include "targets/opencl/inline_ptx.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "support/format.hpp"

namespace kiln::opencl {

using ir::Op;

namespace {

/// `call` starts with the function's name. In `assembly`, %0 is the result.
struct PtxFunction {
  Op op;
  std::string_view call;
  std::string_view types;  ///< Of the result and each operand: "f" for a float, and "r" for a uint.
  std::string_view assembly;
};

constexpr auto functions = std::to_array<PtxFunction>({
    {Op::rcp_approx, "ptx_rcp({0})", "ff", "rcp.approx.ftz.f32 %0, %1;"},
    {Op::sqrt_approx, "ptx_sqrt({0})", "ff", "sqrt.approx.ftz.f32 %0, %1;"},
    {Op::rsqrt_approx, "ptx_rsqrt({0})", "ff", "rsqrt.approx.ftz.f32 %0, %1;"},
    {Op::exp2_approx, "ptx_exp2({0})", "ff", "ex2.approx.ftz.f32 %0, %1;"},
    {Op::log2_approx, "ptx_log2({0})", "ff", "lg2.approx.ftz.f32 %0, %1;"},
    {Op::sin_approx, "ptx_sin({0})", "ff", "sin.approx.ftz.f32 %0, %1;"},
    {Op::cos_approx, "ptx_cos({0})", "ff", "cos.approx.ftz.f32 %0, %1;"},
    {Op::half_to_float, "ptx_from_half({0})", "fr",
     "{ .reg .b16 h; cvt.u16.u32 h, %1; cvt.f32.f16 %0, h; }"},
    {Op::float_to_half, "ptx_to_half({0})", "rf",
     "{ .reg .b16 h; cvt.rn.f16.f32 h, %1; cvt.u32.u16 %0, h; }"},
    {Op::lane, "ptx_lane()", "r", "mov.u32 %0, %%laneid;"},
    {Op::read_lane, "ptx_shuffle({0}, {1})", "rrr", "shfl.sync.idx.b32 %0, %1, %2, 31, -1;"},
    {Op::ballot, "ptx_ballot({0})", "rr",
     "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"},
});

/// Where ptxas 13.0 pairs up single conversions by itself, it can mix up their results.
constexpr PtxFunction paired_conversion{Op::float_to_half, "ptx_to_half({0})", "rf",
                                        "cvt.rn.f16x2.f32 %0, 0f00000000, %1;"};

std::string_view type_for(char letter) { return letter == 'f' ? "float" : "uint"; }

void print_function(const PtxFunction& function, CodeWriter& out) {
  std::vector<std::string> parameters;
  std::vector<std::string> inputs;
  for (const char letter : function.types.substr(1)) {
    const std::string name = format("a{}", parameters.size());
    parameters.push_back(format("{} {}", type_for(letter), name));
    inputs.push_back(format(R"("{}"({}))", letter, name));
  }
  const std::string_view type = type_for(function.types.front());
  out.line("static {} {}({}) {{", type, function.call.substr(0, function.call.find('(')),
           parameters.empty() ? "void" : join(parameters, ", "));
  out.line("  {} result;", type);
  out.line(R"(  __asm__ {}("{}" : "={}"(result) : {});)", is_pure(function.op) ? "" : "volatile",
           function.assembly, function.types.front(), join(inputs, ", "));
  out.line("  return result;");
  out.line("}}");
}

}  // namespace

std::string_view ptx_pattern(Op op) {
  const auto* found = std::ranges::find(functions, op, &PtxFunction::op);
  return found == functions.end() ? "" : found->call;
}

void print_ptx_functions(const ir::Module& module, const Target& target, CodeWriter& out) {
  std::array<bool, ir::op_table.size()> is_used{};
  for (const ir::Function& function : module.functions) {
    function.walk(
        [&](const ir::Instruction& each) { is_used[static_cast<std::size_t>(each.op)] = true; });
  }
  for (const PtxFunction& function : functions) {
    if (!is_used[static_cast<std::size_t>(function.op)]) continue;
    const bool is_paired = function.op == paired_conversion.op && target.converts_pairs;
    print_function(is_paired ? paired_conversion : function, out);
  }
}

}  // namespace kiln::opencl
