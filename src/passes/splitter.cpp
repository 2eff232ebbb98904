#include "passes/splitter.hpp"

#include <algorithm>

namespace kiln::passes {

using namespace ir;

Splitter::Splitter(Module& module, FunctionId function, Builder& builder, Type whole, Types parts)
    : Rewriter(module.functions[function], builder),
      module(module),
      is_entry_(function == module.entry),
      whole_(whole),
      part_types_(std::move(parts)),
      parts_(source.values) {}

void Splitter::run() {
  Function& result = build.function();
  const auto adapted = [&](const Types& types) { return is_entry_ ? types : part_types(types); };
  result.name = source.name;
  result.noinline = source.noinline;
  result.result_types = adapted(source.result_types);
  for (const Type type : adapted(source.types(source.parameters))) result.add_parameter(type);
  is_entry_ ? bind_wholes(source.parameters, result.parameters)
            : bind_parts(source.parameters, result.parameters);
  rewrite_region(source.body);
}

Values Splitter::parts_of(Value value) {
  if (source.type(value) != whole_) return {map(value)};
  return source.constant(value) ? split(map(value)) : parts_[value];
}

Values Splitter::parts_of(const Values& values) {
  Values all;
  for (const Value value : values) std::ranges::copy(parts_of(value), std::back_inserter(all));
  return all;
}

void Splitter::rewrite(const Instruction& instruction) {
  if (passes_parts(instruction)) return rewrite_in_parts(instruction);
  const auto is_whole = [&](Value value) { return source.type(value) == whole_; };
  if (instruction.op == Op::select && is_whole(instruction.result())) {
    return rewrite_select(instruction);
  }
  const Values parts = expand(instruction);
  parts.empty() ? rewrite_whole(instruction) : bind_parts(instruction.results, parts);
}

bool Splitter::passes_parts(const Instruction& instruction) const {
  if (instruction.op == Op::call) return !module.functions[instruction.callee()].is_declaration();
  if (instruction.op == Op::ret) return !is_entry_;
  return is_construct(instruction.op) || is_jump(instruction.op);
}

void Splitter::rewrite_select(const Instruction& select) {
  Values chosen = parts_of(select.operands[1]);
  const Values no = parts_of(select.operands[2]);
  for (std::size_t index = 0; index < chosen.size(); ++index) {
    chosen[index] = build.select(map(select.operands[0]), chosen[index], no[index]);
  }
  bind_parts(select.results, chosen);
}

void Splitter::rewrite_in_parts(const Instruction& instruction) {
  Instruction changed = instruction.with_operands(parts_of(instruction.operands));
  if (is_jump(instruction.op)) changed.immediate = map(instruction.target()).id.index;
  const Instruction& emitted =
      build.append(std::move(changed), part_types(source.types(instruction.results)));
  bind(instruction, emitted);
  bind_parts(instruction.results, emitted.results);
  bind_parts(instruction.parameters(), emitted.parameters());
  for (std::size_t index = 0; index < instruction.regions.size(); ++index) {
    build.in_region(emitted, index, [&] { rewrite_region(instruction.regions[index]); });
  }
}

void Splitter::rewrite_whole(const Instruction& instruction) {
  Values operands;
  for (const Value operand : instruction.operands) {
    const bool is_split = source.type(operand) == whole_ && !source.constant(operand);
    operands.push_back(is_split ? join(parts_[operand]) : map(operand));
  }
  const Instruction& emitted =
      build.append({instruction.op, operands, instruction.immediate, instruction.attributes},
                   source.types(instruction.results));
  bind_wholes(instruction.results, emitted.results);
}

Types Splitter::part_types(const Types& types) const {
  Types all;
  for (const Type type : types) {
    std::ranges::copy(type == whole_ ? part_types_ : Types{type}, std::back_inserter(all));
  }
  return all;
}

void Splitter::bind_parts(const Values& values, const Values& parts) {
  auto next = parts.begin();
  for (const Value value : values) {
    if (source.type(value) == whole_) {
      parts_[value] = Values(next, next + std::ssize(part_types_));
      next += std::ssize(part_types_);
    } else {
      bind(value, *next++);
    }
  }
}

void Splitter::bind_wholes(const Values& values, const Values& wholes) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    const bool is_split = source.type(values[index]) == whole_;
    bind_parts({values[index]}, is_split ? split(wholes[index]) : Values{wholes[index]});
  }
}

}  // namespace kiln::passes
