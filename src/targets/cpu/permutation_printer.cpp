#include "targets/cpu/permutation_printer.hpp"

#include <optional>
#include <string>
#include <vector>

#include "ir/evaluate.hpp"

namespace kiln::cpu {
namespace {

using namespace ir;

constexpr unsigned most_lanes_in_register = 16;

/// Enough for the source of any shuffle whose step and width are constants.
constexpr int deepest_formula = 6;

/// One lane of a value that is a short formula of constants and `lane_numbers`.
std::optional<Constant> fixed_lane(const Function& function, Value value, unsigned lane,
                                   int depth = deepest_formula) {
  const Type element = element_of(function.type(value));
  if (const auto constant = function.constant(value)) return Constant{element, constant->bits};
  const Instruction* definition = function.definition(value);
  if (definition == nullptr || depth == 0 || !is_pure(definition->op)) return {};
  if (definition->op == Op::lane_numbers) return Constant{element, lane};
  std::vector<Constant> operands;
  for (const Value operand : definition->operands) {
    const auto known = fixed_lane(function, operand, lane, depth - 1);
    if (!known || is_float(known->type)) return {};
    operands.push_back(*known);
  }
  return evaluate_on_integers(definition->op, element, operands);
}

std::optional<std::string> fixed_pattern(const Function& function, Value sources) {
  const unsigned lanes = lanes_of(function.type(sources));
  std::vector<std::string> pattern;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const auto source = fixed_lane(function, sources, lane);
    if (!source) return {};
    pattern.push_back(format("i32 {}", source->bits % lanes));
  }
  return join(pattern, ", ");
}

/// LLVM knows this for one instruction, where one register holds the vector.
void print_lane_by_lane(FunctionText& out, Value result, Value values, const std::string& sources) {
  const std::string type = out.type_of(values);
  std::string lanes = "poison";
  for (unsigned lane = 0; lane < lanes_of(out.function.type(values)); ++lane) {
    const std::string source = out.temporary("extractelement {}, i32 {}", sources, lane);
    const std::string value = out.temporary("extractelement {}, i32 {}", out.typed(values), source);
    lanes = out.temporary("insertelement {} {}, i32 {}, i32 {}", type, lanes, value, lane);
  }
  out.define(result, "freeze {} {}", type, lanes);
}

void print_through_stack(FunctionText& out, Value result, Value values,
                         const std::string& sources) {
  const Type type = out.function.type(values);
  const unsigned lanes = lanes_of(type);
  const std::string room = out.stack_room(type);
  out.line("store {}, ptr {}", out.typed(values), room);
  const std::string places =
      out.temporary("getelementptr {}, ptr {}, {}", type_name(element_of(type)), room, sources);
  out.define(result,
             "call {0} @llvm.masked.gather(<{1} x ptr> align {2} {3}, <{1} x i1> splat (i1 true), "
             "{0} poison)",
             type_name(type), lanes, byte_size(type), places);
}

}  // namespace

void print_permutation(FunctionText& out, const Instruction& permute) {
  const Value values = permute.operands[0];
  const Value sources = permute.operands[1];
  const Type words = out.function.type(sources);
  if (const auto pattern = fixed_pattern(out.function, sources)) {
    return out.define(permute.result(), "shufflevector {}, {} poison, {} <{}>", out.typed(values),
                      out.type_of(values), type_name(words), *pattern);
  }
  const std::string in_range =
      out.temporary("and {}, {}", out.typed(sources), literal({words, lanes_of(words) - 1}));
  const auto print =
      lanes_of(words) <= most_lanes_in_register ? print_lane_by_lane : print_through_stack;
  print(out, permute.result(), values, format("{} {}", type_name(words), in_range));
}

}  // namespace kiln::cpu
