// Each operation, lowered for a shader and interpreted, against the IR's own meaning.
#include "targets/shader/numbers.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "builtins/helpers.hpp"
#include "builtins/link.hpp"
#include "ir/binary.hpp"
#include "ir/builder.hpp"
#include "ir/evaluate.hpp"
#include "ir/interpret.hpp"
#include "ir/text.hpp"
#include "ir/validate.hpp"
#include "support/awkward_numbers.hpp"
#include "support/format.hpp"
#include "support/hard_quotients.hpp"
#include "targets/checks/self_checks.hpp"
#include "targets/common/linking.hpp"

namespace kiln::shader {
namespace {

using namespace ir;
using enum Type;
using Constants = Interpreter::Constants;

struct Operation {
  Op op;
  Type result;
  Types operands;
};

std::vector<Operation> operations_on(Type type) {
  std::vector<Operation> all;
  for (const Op op : {Op::fadd, Op::fsub, Op::fmul, Op::fdiv, Op::copysign, Op::fmin, Op::fmax}) {
    all.push_back({op, type, {type, type}});
  }
  for (const Op op : {Op::sqrt, Op::fneg, Op::fabs, Op::floor, Op::ceil, Op::trunc, Op::rint}) {
    all.push_back({op, type, {type}});
  }
  for (const Op op : {Op::feq, Op::fne, Op::flt, Op::fle})
    all.push_back({op, boolean, {type, type}});
  for (const Type integer : {i32, i64}) {
    all.insert(all.end(), {{Op::signed_to_float, type, {integer}},
                           {Op::unsigned_to_float, type, {integer}},
                           {Op::float_to_signed, integer, {type}},
                           {Op::float_to_unsigned, integer, {type}}});
  }
  all.push_back({Op::fma, type, {type, type, type}});
  all.push_back({Op::fconvert, type == f32 ? f64 : f32, {type}});
  return all;
}

Module module_of(const Operation& operation) {
  Module module;
  Function function;
  function.result_types = {operation.result};
  for (const Type type : operation.operands) function.add_parameter(type);
  Builder build(function);
  build.ret(build.append({operation.op, function.parameters}, {operation.result}).results);
  module.entry = module.functions.add(std::move(function));
  return module;
}

constexpr Arithmetic with_fma{.has_true_fma = true};
constexpr Arithmetic with_doubles{
    .has_true_fma = true, .has_doubles = true, .has_high_product = true};

Module lowered(Module module, DoubleMode mode = DoubleMode::exact,
               Arithmetic arithmetic = with_fma) {
  passes::Runner runner(module);
  link_and_optimize(runner, {.name = "kernel", .doubles = mode}, {arithmetic, {}});
  emulate_floats(runner, arithmetic);
  lower_floats(runner, arithmetic);
  lower_integers(runner, arithmetic);
  validate(module);
  return module;
}

bool is_nan(Constant number) { return is_float(number.type) && std::isnan(number.as_double()); }

/// Whether ops.def says what the result is.
bool is_specified(const Operation& operation, const Constants& in) {
  const double limit = std::ldexp(1, static_cast<int>(bit_width(operation.result)));
  switch (operation.op) {
    case Op::float_to_signed: return std::abs(in[0].as_double()) < limit / 2;
    case Op::float_to_unsigned: return in[0].as_double() > -1 && in[0].as_double() < limit;
    case Op::fmin:
    case Op::fmax: return in[0].as_double() != in[1].as_double();
    case Op::sdiv:
    case Op::srem: return in[1].bits != 0 && in[1].as_signed() != -1;
    case Op::udiv:
    case Op::urem: return in[1].bits != 0;
    default: return true;
  }
}

using Judge = std::function<bool(const Constants& in, Constant expected, Constant found)>;

bool is_same(const Constants& /*in*/, Constant expected, Constant found) {
  return expected == found || (is_nan(expected) && is_nan(found));
}

void check(const Operation& operation, const Module& module, const Judge& is_right) {
  Interpreter machine(module);
  testing::AwkwardNumbers numbers;
  for (int sample = 0; sample < 3000; ++sample) {
    Constants in;
    for (const Type type : operation.operands) {
      const unsigned width = bit_width(type);
      in.push_back({type, is_float(type) ? numbers.floating(width) : numbers.integer(width)});
    }
    if (operation.op >= Op::shl && operation.op <= Op::ashr) in[1].bits %= 64;
    if (!is_specified(operation, in)) continue;
    const Constant expected = evaluate(operation.op, operation.result, in).value();
    const Constant found{operation.result, machine.call(module.entry, in)[0].bits};
    ASSERT_TRUE(is_right(in, expected, found))
        << format("{} of {} {:#x} ... {:#x} is {:#x}, not {:#x}", name(operation.op),
                  name(in[0].type), in[0].bits, in.back().bits, found.bits, expected.bits);
  }
}

void check_on_each_device(const Operation& operation) {
  for (const Arithmetic arithmetic : {Arithmetic{}, with_fma, with_doubles}) {
    check(operation, lowered(module_of(operation), DoubleMode::exact, arithmetic), is_same);
  }
}

TEST(ShaderNumbers, WideIntegers) {
  std::vector<Operation> all{{Op::umul_high, i32, {i32, i32}},
                             {Op::umul_wide, i64, {i32, i32}},
                             {Op::smul_wide, i64, {i32, i32}},
                             {Op::funnel_shl, i32, {i32, i32, i32}}};
  for (const Op op : {Op::add, Op::sub, Op::mul, Op::umul_high, Op::sdiv, Op::udiv, Op::srem,
                      Op::urem, Op::smin, Op::smax, Op::umin, Op::umax}) {
    all.push_back({op, i64, {i64, i64}});
  }
  for (const Op op : {Op::shl, Op::lshr, Op::ashr}) all.push_back({op, i64, {i64, i32}});
  for (const Op op : {Op::count_ones, Op::leading_zeros, Op::trailing_zeros}) {
    all.push_back({op, i32, {i64}});
  }
  for (const Op op : {Op::eq, Op::ne, Op::slt, Op::sle, Op::ult, Op::ule}) {
    all.push_back({op, boolean, {i64, i64}});
  }
  for (const Operation& operation : all) check_on_each_device(operation);
}

TEST(ShaderNumbers, ExactDoubles) {
  for (const Operation& operation : operations_on(f64)) check_on_each_device(operation);
}

TEST(ShaderNumbers, SubnormalQuotientsOfNativeDoublesRoundOnce) {
  const Module module =
      lowered(module_of({Op::fdiv, f64, {f64, f64}}), DoubleMode::exact, with_doubles);
  Interpreter machine(module);
  testing::for_each_subnormal_tie<double>(1000, [&](double a, double b) {
    const Constants in{Constant::of_float(f64, a), Constant::of_float(f64, b)};
    ASSERT_EQ(machine.call(module.entry, in)[0].bits, Constant::of_float(f64, a / b).bits)
        << std::hexfloat << a << " / " << b;
  });
}

TEST(ShaderNumbers, ExpOfNativeDoublesCoversTheWholeRange) {
  Module module = parse(R"(
    function @exp(%x: f64) -> (f64)
    entry function @kernel(%x: f64) -> (f64) {
      %y: f64 = call @exp %x
      ret %y
    })");
  module = lowered(module, DoubleMode::exact, with_doubles);
  Interpreter machine(module);
  const auto exp_of = [&](double x) {
    return machine.call(module.entry, {Constant::of_float(f64, x)})[0].as_double();
  };
  for (int step = -1500; step <= 1500; ++step)
    EXPECT_DOUBLE_EQ(exp_of(step * 0.73), std::exp(step * 0.73));
  for (const double x : {1e300, -1e300, HUGE_VAL, -HUGE_VAL}) EXPECT_EQ(exp_of(x), std::exp(x));
  EXPECT_TRUE(std::isnan(exp_of(NAN)));
}

TEST(ShaderNumbers, Floats) {
  for (const Operation& operation : operations_on(f32)) check_on_each_device(operation);
}

TEST(ShaderNumbers, TrueFmaWithNativeDoubles) {
  for (const Type type : {f32, f64}) {
    const Operation operation{Op::fma, type, {type, type, type}};
    Module module = module_of(operation);
    passes::Runner runner(module);
    targets::link_helpers(runner, builtins::true_fma_helpers());
    for (const Function& function : module.functions) EXPECT_FALSE(function.contains(Op::fma));
    check(operation, module, is_same);
  }
}

/// Judges results whose operands have all their digits in a mode with that many.
Judge within_digits(const Operation& operation, int digits) {
  return [=](const Constants& in, Constant expected, Constant found) {
    double size = 0;
    for (const Constant number : {in.front(), in[in.size() / 2], in.back(), expected}) {
      if (!is_float(number.type) || !std::isfinite(number.as_double()) || number.bits << 1 == 0) {
        continue;
      }
      const double magnitude = std::abs(number.as_double());
      if (magnitude < 0x1p-70 || magnitude > 0x1p120) return true;
      size = std::max(size, magnitude);
    }
    const bool rounds_smoothly = operation.op <= Op::fma || operation.op == Op::fconvert;
    const auto is_cut = [&](Constant number) {
      return number.type == f64 && number.bits << (11 + digits) != 0;
    };
    if (!rounds_smoothly && std::ranges::any_of(in, is_cut)) return true;
    if (is_same(in, expected, found)) return true;
    if (!is_float(expected.type) || !std::isfinite(expected.as_double())) return false;
    const bool may_cancel = operation.op <= Op::fsub || operation.op == Op::fma;
    if (!may_cancel) size = std::abs(expected.as_double());
    return std::abs(found.as_double() - expected.as_double()) <=
           std::ldexp(size, expected.type == f32 ? -23 : 3 - digits);
  };
}

TEST(ShaderNumbers, NarrowDoubles) {
  for (const Operation& operation : operations_on(f64)) {
    const Module module = module_of(operation);
    check(operation, lowered(module, DoubleMode::float_pair), within_digits(operation, 48));
    check(operation, lowered(module, DoubleMode::plain_float), within_digits(operation, 24));
  }
}

TEST(ShaderNumbers, AConstantEqualsTheSamePairFromMemory) {
  testing::AwkwardNumbers numbers;
  for (int sample = 0; sample < 200; ++sample) {
    const Constant number{f64, numbers.floating(64)};
    Module module = module_of({Op::feq, boolean, {f64, f64}});
    Function& function = module.functions[module.entry];
    function.instructions[function.body[0]].operands[1] = function.intern(number);
    module = lowered(module, DoubleMode::float_pair);
    ASSERT_EQ(Interpreter(module).call(module.entry, {number, number})[0].bits, !is_nan(number))
        << number.as_double();
  }
}

TEST(ShaderNumbers, TheCheckOfFloatPairsTrapsIfTheLowPartsAreLost) {
  const auto run = [](DoubleMode mode) {
    Module module = lowered(targets::float_pair_check::module(), mode);
    Variable& arguments = module.variables[module.find_variable(Space::arguments)];
    arguments.bytes.assign(reinterpret_cast<const char*>(&targets::float_pair_check::trials),
                           arguments.size);
    Interpreter(module).call(module.entry, {});
  };
  EXPECT_NO_THROW(run(DoubleMode::float_pair));
  EXPECT_THROW(run(DoubleMode::plain_float), InterpreterStopped);
}

TEST(ShaderNumbers, LinkOnlyWhatTheTableLists) {
  for (const Type type : {f32, f64}) {
    for (const Operation& operation : operations_on(type)) {
      Module module = module_of(operation);
      const std::vector<std::string> listed = builtins::helpers_for(module);
      Module fused = module;
      passes::call_helpers(
          module,
          builtins::joined({builtins::soft_float_helpers(), builtins::soft_double_helpers(),
                            builtins::exact_quotient_helpers(), builtins::soft_fma_helpers()}));
      passes::call_helpers(fused, builtins::fused_helpers());
      passes::call_helpers(fused, builtins::guarded_fma_helpers());
      for (const Function& function : fused.functions) module.functions.add(function);
      for (const Function& function : module.functions) {
        if (!function.is_declaration()) continue;
        EXPECT_EQ(std::ranges::count(listed, function.name), 1) << function.name;
      }
    }
  }
}

}  // namespace
}  // namespace kiln::shader
