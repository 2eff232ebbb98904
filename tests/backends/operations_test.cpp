// Every operation without effects, at every type, on awkward values, against ir::evaluate.

#include <cmath>

#include "backends/engine_test.hpp"
#include "backends/operation_forms.hpp"
#include "ir/evaluate.hpp"
#include "support/format.hpp"
#include "support/scoped_variable.hpp"

namespace kiln::testing {
namespace {

using namespace ir;

bool is_subnormal(Constant number) {
  return std::fpclassify(static_cast<float>(number.as_double())) == FP_SUBNORMAL;
}

bool is_unspecified(const Form& form, const std::vector<Constant>& in) {
  const unsigned width = bit_width(form.result);
  const auto whole = [&] { return std::trunc(in[0].as_double()); };
  const double range = std::ldexp(1.0, static_cast<int>(width));
  switch (form.op) {
    case Op::sdiv:
    case Op::srem:
      return in[1].bits == 0 || (in[1].as_signed() == -1 && in[0].bits == 1ULL << (width - 1));
    case Op::udiv:
    case Op::urem: return in[1].bits == 0;
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return in[1].bits >= width;
    case Op::fmin:
    case Op::fmax: return in[0].as_double() == 0 && in[1].as_double() == 0;
    case Op::float_to_signed: return !(whole() >= -range / 2 && whole() < range / 2);
    case Op::float_to_unsigned: return !(whole() >= 0 && whole() < range);
    case Op::rcp_approx: return std::abs(in[0].as_double()) > 0x1p126 || is_subnormal(in[0]);
    case Op::sqrt_approx:
    case Op::rsqrt_approx:
    case Op::log2_approx: return is_subnormal(in[0]);
    case Op::sin_approx:
    case Op::cos_approx: return std::abs(in[0].as_double()) > 6;
    default: return false;
  }
}

Constant evaluated(Op op, Type type, const std::vector<Constant>& in) {
  return evaluate(op, type, in).value_or(Constant{type, ~0ULL});
}

bool is_same(Op op, Constant found, Constant expected) {
  const bool keeps_nan = op == Op::fneg || op == Op::fabs || op == Op::copysign || op == Op::select;
  if (is_float(found.type) && !keeps_nan && std::isnan(expected.as_double())) {
    return std::isnan(found.as_double());
  }
  if (found == expected) return true;
  if (op == Op::log2_approx || op == Op::sin_approx || op == Op::cos_approx) {
    const double size = std::max(1.0, std::abs(expected.as_double()));
    return std::abs(found.as_double() - expected.as_double()) / size <= 0x1p-20;
  }
  return name(op).ends_with("_approx") && found.bits + 2 - expected.bits <= 4;
}

bool is_allowed(const Form& form, const std::vector<Constant>& in, Constant found) {
  if (is_unspecified(form, in)) return true;
  if (form.op == Op::mad) {
    const Constant product = evaluated(Op::fmul, form.result, {in[0], in[1]});
    if (is_same(form.op, found, evaluated(Op::fadd, form.result, {product, in[2]}))) return true;
  }
  return is_same(form.op, found, evaluated(form.op, form.result, in));
}

/// A thread's row holds three operands of each type, and then a result for each form.
constexpr std::size_t operand_words = 3 * 5;

std::size_t word_of(Type type, std::size_t operand) {
  return 3 * static_cast<std::size_t>(type) + operand;
}

std::string kernel_for(const std::vector<Form>& forms) {
  std::string text = format(
      "%i: i64 = launch_index x\n%start: i64 = mul %i, i64 {}\n"
      "%row: ptr = offset %data, %start\n",
      8 * (operand_words + forms.size()));
  for (std::size_t word = 0; word < operand_words; ++word) {
    const auto type = static_cast<Type>(word / 3);
    text += format("%p{}: ptr = offset %row, i64 {}\n", word, 8 * word);
    text +=
        type == Type::boolean
            ? format("%w{0}: i32 = load %p{0} [align 8]\n%in{0}: bool = ne %w{0}, i32 0\n", word)
            : format("%in{0}: {1} = load %p{0} [align 8]\n", word, name(type));
  }
  std::size_t word = operand_words;
  for (const Form& form : forms) {
    std::size_t operand = 0;
    const std::string operands = join(
        form.operands, ", ", [&](Type type) { return format("%in{}", word_of(type, operand++)); });
    text += format("%r{}: {} = {} {}\n", word, name(form.result), name(form.op), operands);
    const bool is_bool = form.result == Type::boolean;
    if (is_bool) text += format("%b{0}: i32 = select %r{0}, i32 1, i32 0\n", word);
    text += format("%p{0}: ptr = offset %row, i64 {1}\nstore %p{0}, %{2}{0} [align 8]\n", word,
                   8 * word, is_bool ? 'b' : 'r');
    ++word;
  }
  return text + "ret";
}

void check_forms(const std::vector<Form>& forms, const auto& run) {
  const std::size_t row = operand_words + forms.size();
  constexpr std::size_t threads = samples_per_type * samples_per_type * samples_per_type;
  Words data(threads * row);
  for (std::size_t thread = 0; thread < threads; ++thread) {
    const std::array picks{thread, thread / samples_per_type,
                           thread / samples_per_type / samples_per_type};
    for (std::size_t word = 0; word < operand_words; ++word) {
      data[thread * row + word] =
          sample(static_cast<Type>(word / 3), picks[word % 3] % samples_per_type).bits;
    }
  }
  data = run(kernel_module(kernel_for(forms)), runtime::Extent{threads, 1, 1}, data);

  for (std::size_t index = 0; index < forms.size(); ++index) {
    const Form& form = forms[index];
    for (std::size_t start = 0; start < data.size(); start += row) {
      std::vector<Constant> in;
      for (const Type type : form.operands) {
        in.push_back({type, data[start + word_of(type, in.size())]});
      }
      const Constant found{form.result, data[start + operand_words + index]};
      if (is_allowed(form, in, found)) continue;
      ADD_FAILURE() << format("{} {} of {} gave {:#x}", name(form.result), name(form.op),
                              join(in, ", ", [](Constant c) { return format("{:#x}", c.bits); }),
                              found.bits);
      break;
    }
  }
}

TEST_P(EngineTest, EveryOperationAgreesWithItsDefinition) {
  KILN_NOT_ON_SHADERS("they may flush subnormal floats; shader/numbers_test.cpp checks the rest");
  const auto launch = [&](auto... arguments) { return run(std::move(arguments)...); };
  std::vector<Form> forms = all_forms(GetParam());
  if (GetParam() != Backend::cpu || !lacks_cpu_module()) return check_forms(forms, launch);

  // kiln's own compiler has other instructions for each width, and asks for none for halves.
  std::erase_if(forms, [](const Form& form) {
    return form.op == Op::half_to_float || form.op == Op::float_to_half;
  });
  for (const char* lanes : {"1", "4", "8", "16"}) {
    SCOPED_TRACE(lanes);
    const ScopedVariable width("KILN_CPU_LANES", lanes);
    reopen();
    constexpr std::ptrdiff_t few = 32;  // More accesses would keep the kernel scalar.
    for (auto first = forms.begin(); first != forms.end();) {
      const auto end = first + std::min(few, forms.end() - first);
      check_forms({std::exchange(first, end), end}, launch);
    }
  }
}

TEST_P(EngineTest, AReciprocalIsExactEvenIfSubnormal) {
  const Words result = run(kernel_module(R"(
    %x: f32 = load %data [align 4]
    %reciprocal: f32 = fdiv f32 1, %x
    store %data, %reciprocal [align 4]
    ret)"),
                           {1, 1, 1}, {Constant::of_float(Type::f32, 3e38F).bits});
  EXPECT_EQ(result[0], Constant::of_float(Type::f32, 1 / 3e38F).bits);
}

TEST_P(EngineTest, AProductAndASumNeverFuse) {
  const std::uint64_t nearly_one = Constant::of_float(Type::f64, 1 + 0x1p-30).bits;
  const Words result = run(kernel_module(R"(
    %x: f64 = load %data [align 8]
    %square: f64 = fmul %x, %x
    %sum: f64 = fadd %square, f64 -1
    store %data, %sum [align 8]
    ret)"),
                           {1, 1, 1}, {nearly_one});
  EXPECT_EQ(result[0], Constant::of_float(Type::f64, 0x1p-29).bits);
  const Words narrow = run(kernel_module(R"(
    %x: f32 = load %data [align 4]
    %square: f32 = fmul %x, %x
    %sum: f32 = fadd %square, f32 -1
    store %data, %sum [align 4]
    ret)"),
                           {1, 1, 1}, {Constant::of_float(Type::f32, 1 + 0x1p-13).bits});
  EXPECT_EQ(narrow[0], Constant::of_float(Type::f32, 0x1p-12).bits);
}

}  // namespace
}  // namespace kiln::testing
