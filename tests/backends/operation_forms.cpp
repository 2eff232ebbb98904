#include "backends/operation_forms.hpp"

#include <limits>

#include "support/bits.hpp"

namespace kiln::testing {

using namespace ir;

namespace {

Types types_for(char letter) {
  switch (letter) {
    case 'i':
    case 'n':
    case 'I': return {Type::i32, Type::i64};
    case 'f':
    case 'F': return {Type::f32, Type::f64};
    case 'l': return {Type::boolean, Type::i32, Type::i64};
    case 'a': return {Type::boolean, Type::i32, Type::i64, Type::f32, Type::f64};
    case 'B': return {Type::boolean};
    case 'W': return {Type::i32};
    case 'D': return {Type::i64};
    case 'S': return {Type::f32};
    default: return {};
  }
}

/// Adds each way to give types to the letters after those that `chosen` has.
void add_forms(std::vector<Form>& forms, Op op, const std::string& letters, const Types& chosen) {
  if (chosen.size() == letters.size()) {
    if (op == Op::fconvert && chosen[0] == chosen[1]) return;
    forms.push_back({op, chosen[0], {chosen.begin() + 1, chosen.end()}});
    return;
  }
  const char letter = letters[chosen.size()];
  const std::size_t first = letters.find(letter);
  const bool tied = letter >= 'a' && first < chosen.size();
  for (const Type type : tied ? Types{chosen[first]} : types_for(letter)) {
    Types longer = chosen;
    longer.push_back(type);
    add_forms(forms, op, letters, longer);
  }
}

}  // namespace

std::vector<Form> all_forms(Backend backend) {
  std::vector<Form> forms;
  for (std::size_t index = 0; index < op_table.size(); ++index) {
    std::string letters(op_table[index].signature);
    std::erase(letters, ':');
    const auto op = static_cast<Op>(index);
    // Few back ends have these. The tests of Half and BFloat16 try them on every value.
    if (op >= Op::half_to_float && op <= Op::mul_halves) continue;
    if (op == Op::is_known) continue;  // It is gone before any back end's lowering.
    if (op == Op::freeze) continue;    // The divisions on cpu have it.
    if (backend == Backend::wasm && name(op).ends_with("_approx")) continue;  // It asks for none.
    if (backend == Backend::cpu && name(op).ends_with("_approx") && op != Op::rcp_approx &&
        op != Op::rsqrt_approx)
      continue;
    if (is_pure(op) && letters.size() > 1) add_forms(forms, op, letters, {});
  }
  return forms;
}

Constant sample(Type type, std::size_t index) {
  using Double = std::numeric_limits<double>;
  constexpr std::array<std::int64_t, samples_per_type> integers{0,           1,
                                                                -1,          2,
                                                                -7,          31,
                                                                32,          63,
                                                                64,          100,
                                                                0x1000001,   INT32_MAX,
                                                                INT32_MIN,   INT64_MAX,
                                                                INT64_MIN,   0xFFFF'FFFF,
                                                                0x1234'5678, 0x0123'4567'89AB'CDEF,
                                                                -65536,      0x4000'0040'0000'0001};
  constexpr std::array<double, samples_per_type> floats{0.0,
                                                        -0.0,
                                                        1,
                                                        -1,
                                                        0.5,
                                                        -0.3,
                                                        2.5,
                                                        -3.5,
                                                        1.0 / 3,
                                                        3,
                                                        1e-40,
                                                        1e-310,
                                                        3e9,
                                                        -1e18,
                                                        1e19,
                                                        3e38,
                                                        1e300,
                                                        -Double::infinity(),
                                                        Double::infinity(),
                                                        Double::quiet_NaN()};
  if (is_float(type)) return Constant::of_float(type, floats[index]);
  return {type, static_cast<std::uint64_t>(integers[index]) & low_bits(bit_width(type))};
}

}  // namespace kiln::testing
