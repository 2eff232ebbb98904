#include "passes/rewriter.hpp"

#include "support/internal_error.hpp"

namespace kiln::passes {

using namespace ir;

Rewriter::Rewriter(const Function& source, Builder& build)
    : source(source), build(build), values_(source.values), constructs_(source.instructions) {
  build.function().expect_constants_of(source);
}

void Rewriter::rewrite_body(const Values& arguments) {
  bind(source.parameters, arguments);
  rewrite_region(source.body);
}

void Rewriter::rewrite_region(const Region& region) {
  for (const InstructionId id : region) {
    if (build.terminated()) return;
    rewrite(source.instructions[id]);
  }
}

const Instruction& Rewriter::copy(const Instruction& instruction) {
  return emit(instruction, mapped(instruction));
}

Instruction Rewriter::mapped(const Instruction& instruction) {
  Instruction changed = instruction.with_operands(map(instruction.operands));
  if (is_jump(instruction.op)) changed.immediate = constructs_[instruction.target()].index;
  return changed;
}

const Instruction& Rewriter::emit(const Instruction& original, Instruction changed,
                                  const Types& extra_results) {
  Types result_types;
  for (const Value result : original.results) result_types.push_back(source.type(result));
  for (const Type extra : extra_results) result_types.push_back(extra);
  const Instruction& emitted = build.append(std::move(changed), result_types);
  for (std::size_t index = 0; index < original.results.size(); ++index) {
    bind(original.results[index], emitted.results[index]);
  }
  bind(original, emitted);
  if (!is_construct(original.op)) return emitted;

  bind(original.parameters(), emitted.parameters());
  for (std::size_t index = 0; index < original.regions.size(); ++index) {
    build.in_region(emitted, index, [&] { rewrite_region(original.regions[index]); });
  }
  return emitted;
}

Value Rewriter::map(Value value) {
  Value& replacement = values_[value];
  if (replacement) return replacement;
  const auto constant = source.constant(value);
  ensure(constant.has_value(), "a value is rewritten before its uses");
  return replacement = build.function().intern(*constant);
}

Values Rewriter::map(const Values& values) {
  Values replacements;
  replacements.reserve(values.size());
  for (const Value value : values) replacements.push_back(map(value));
  return replacements;
}

const Instruction& Rewriter::map(InstructionId construct) const {
  return build.function().instructions[constructs_[construct]];
}

void Rewriter::bind(const Values& values, const Values& replacements) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    bind(values[index], replacements[index]);
  }
}

void Rewriter::bind(const Instruction& construct, const Instruction& replacement) {
  constructs_[construct.id] = replacement.id;
}

Function declaration_like(const Function& function) {
  Function result;
  result.name = function.name;
  result.result_types = function.result_types;
  result.noinline = function.noinline;
  result.is_builtin = function.is_builtin;
  for (const Value parameter : function.parameters) result.add_parameter(function.type(parameter));
  return result;
}

}  // namespace kiln::passes
