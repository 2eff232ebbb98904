#include "targets/shader/function_printer.hpp"

#include <algorithm>

#include "targets/shader/spelling.hpp"

namespace kiln::shader {

using namespace ir;
using passes::JumpRoutes;

namespace {

/// GLSL reserves each name with two underscores in a row.
std::string prefixed(char kind, std::uint32_t index, std::string_view name) {
  std::string text = format("{}{}_{}", kind, index, identifier(name));
  const auto doubled = [](char a, char b) { return a == '_' && b == '_'; };
  text.erase(std::ranges::unique(text, doubled).begin(), text.end());
  if (text.ends_with('_')) text.pop_back();
  return text;
}

std::string zero(Type type) { return spell_constant({type, 0}); }

std::string flag_name(JumpRoutes::Destination destination) {
  if (destination.op == Op::ret) return "returning";
  return format("{}{}", destination.op == Op::exit ? "leaving" : "repeating",
                destination.construct.index);
}

std::string_view keyword(JumpRoutes::Destination destination, JumpRoutes::Step step) {
  if (step == JumpRoutes::Step::relay || destination.op == Op::exit) return "break";
  return destination.op == Op::repeat ? "continue" : "return";
}

}  // namespace

std::string name_of(Value value) { return format("v{}", value.index); }

std::string name_of(const Module& module, FunctionId function) {
  return prefixed('f', function.index, module.functions[function].name);
}

std::string name_of(const Module& module, VariableId variable) {
  return prefixed('m', variable.index, module.variables[variable].name);
}

FunctionPrinter::FunctionPrinter(const Module& module, FunctionId id, CodeWriter& out)
    : module(module), function(module.functions[id]), out(out), id_(id), routes_(function) {}

void FunctionPrinter::print_body() {
  declare_flag({Op::ret, {}});
  print_region(function.body);
  if (function.instructions[function.body.back()].op == Op::ret) return;
  // Its end cannot be reached, which the compiler may not see.
  std::vector<std::string> zeros;
  zeros.reserve(function.result_types.size());
  for (const Type type : function.result_types) zeros.push_back(zero(type));
  if (!zeros.empty()) print_return(zeros);
}

std::string FunctionPrinter::text(Value value) const {
  const auto constant = function.constant(value);
  return constant ? spell_constant(*constant) : name_of(value);
}

std::vector<std::string> FunctionPrinter::texts(const Values& values) const {
  std::vector<std::string> all;
  all.reserve(values.size());
  for (const Value value : values) all.push_back(text(value));
  return all;
}

void FunctionPrinter::define(Value value, std::string_view expression) {
  define(name_of(value), spell(function.type(value)), expression);
}

Value FunctionPrinter::word_index(const Instruction& access) const {
  return function.definition(access.operands[0])->operands[1];
}

/// A constant index past the end is an error, even in code that never runs.
std::string FunctionPrinter::index_text(VariableId variable, Value index) const {
  const Variable& indexed = module.variables[variable];
  const auto constant = function.constant(index);
  const bool is_outside = constant && indexed.space != Space::buffer &&
                          constant->bits >= indexed.size / byte_size(Type::i32);
  return is_outside ? "0u" : text(index);
}

std::string FunctionPrinter::argument_word(VariableId arguments, Value index) const {
  const std::string word = index_text(arguments, index);
  const auto constant = function.constant(index);
  if (!constant || word != text(index)) {
    const std::uint64_t last = (module.variables[arguments].size - 1) / 16;
    return format("arguments[min({0} >> 2u, {1}u)][{0} & 3u]", word, last);
  }
  return format("arguments[{}].{}", constant->bits / 4, "xyzw"[constant->bits % 4]);
}

void FunctionPrinter::print_region(const Region& region) {
  for (const InstructionId id : region) {
    const Instruction& instruction = function.instructions[id];
    switch (instruction.op) {
      case Op::address:
      case Op::word:
      case Op::unreachable: break;
      case Op::call: print_call(instruction); break;
      case Op::exit:
      case Op::repeat:
      case Op::ret: print_jump(instruction); break;
      default:
        is_construct(instruction.op) ? print_construct(instruction) : print_operation(instruction);
    }
  }
}

void FunctionPrinter::print_call(const Instruction& call) {
  const std::string callee = name_of(module, call.callee());
  const std::string expression = format("{}({})", callee, join(texts(call.operands), ", "));
  if (call.results.empty()) return out.line("{};", expression);
  if (call.results.size() == 1) return define(call.result(), expression);
  define(format("results{}", call.id.index), callee + "_results", expression);
  for (std::size_t index = 0; index < call.results.size(); ++index) {
    define(call.results[index], format("results{}.r{}", call.id.index, index));
  }
}

void FunctionPrinter::print_construct(const Instruction& construct) {
  for (const Value result : construct.results) {
    define_variable(name_of(result), function.type(result), zero(function.type(result)));
  }
  declare_flag({Op::exit, construct.id});
  const auto print_bare = [&] {
    switch (construct.op) {
      case Op::if_else: return print_if(construct);
      case Op::switch_on: return print_switch(construct);
      case Op::loop: return print_loop(construct);
      default: return print_region(construct.regions[0]);  // Names are unique: it needs no scope.
    }
  };
  if (routes_.is_wrapped(construct.id)) {
    const auto [head, end] = wrapper();
    out.line("{}", head);
    out.indented(print_bare);
    out.line("{}", end);
  } else {
    print_bare();
  }
  for (const auto& [destination, step] : routes_.relays_after(construct.id)) {
    out.line("if ({}) {{ {}; }}", flag_name(destination), keyword(destination, step));
  }
}

void FunctionPrinter::print_if(const Instruction& branch) {
  const auto is_empty = [&](const Region& region) {
    const Instruction& first = function.instructions[region.front()];
    return first.op == Op::exit && first.operands.empty() && routes_.step(first.id) == Step::fall;
  };
  const bool is_negated = is_empty(branch.regions[0]);
  out.line("if ({}{}) {{", is_negated ? "!" : "", text(branch.operands[0]));
  out.indented([&] { print_region(branch.regions[is_negated ? 1 : 0]); });
  if (!is_negated && !is_empty(branch.regions[1])) {
    out.line("}} else {{");
    out.indented([&] { print_region(branch.regions[1]); });
  }
  out.line("}}");
}

void FunctionPrinter::print_switch(const Instruction& choice) {
  std::vector<std::vector<std::uint32_t>> values(choice.regions.size());
  for (const Case& entry : choice.cases) values[entry.region].push_back(entry.value);
  values.back().clear();
  out.line("switch ({}) {{", text(choice.operands[0]));
  for (std::size_t index = 0; index < choice.regions.size(); ++index) {
    if (values[index].empty() && index + 1 < choice.regions.size()) continue;
    print_case(values[index], [&] { print_region(choice.regions[index]); });
  }
  out.line("}}");
}

void FunctionPrinter::print_case(const std::vector<std::uint32_t>& values,
                                 const auto& print_contents) {
  out.line("{} {{", case_labels(values));
  out.indented([&] {
    print_contents();
    if (cases_fall_through()) out.line("break;");
  });
  out.line("}}");
}

void FunctionPrinter::print_loop(const Instruction& loop) {
  for (std::size_t index = 0; index < loop.parameters().size(); ++index) {
    const Value parameter = loop.parameters()[index];
    if (parameter == counter_of(loop)) continue;
    define_variable(name_of(parameter), function.type(parameter), text(loop.operands[index]));
  }
  open_loop(loop);
  out.indented([&] {
    declare_flag({Op::repeat, loop.id});
    print_region(loop.regions[0]);
  });
  out.line("}}");
}

void FunctionPrinter::print_jump(const Instruction& jump) {
  const Destination destination = JumpRoutes::destination_of(jump);
  if (jump.op == Op::ret && !jump.operands.empty()) return print_return(texts(jump.operands));
  if (jump.op != Op::ret) {
    const Instruction& target = function.instructions[jump.target()];
    jump.op == Op::exit ? assign(target.results, jump)
                        : assign(target.parameters(), jump, counter_of(target));
  }
  const Step step = routes_.step(jump.id);
  if (step == Step::fall || jump.id == function.body.back()) return;
  if (step == Step::relay && routes_.has_flag(destination)) {
    out.line("{} = true;", flag_name(destination));
  }
  out.line("{};", keyword(destination, step));
}

void FunctionPrinter::print_return(const std::vector<std::string>& results) {
  if (results.size() == 1) return out.line("return {};", results[0]);
  out.line("return {}_results({});", name_of(module, id_), join(results, ", "));
}

/// All at once: a value that is itself assigned is saved first.
void FunctionPrinter::assign(const Values& targets, const Instruction& jump, Value except) {
  std::vector<std::string> values = texts(jump.operands);
  for (std::size_t index = 0; index < targets.size(); ++index) {
    const Value value = jump.operands[index];
    if (value == targets[index] || std::ranges::count(targets, value) == 0) continue;
    values[index] = format("old{}_{}", jump.id.index, index);
    define(values[index], spell(function.type(value)), text(value));
  }
  for (std::size_t index = 0; index < targets.size(); ++index) {
    if (jump.operands[index] == targets[index] || targets[index] == except) continue;
    out.line("{} = {};", text(targets[index]), values[index]);
  }
}

void FunctionPrinter::declare_flag(Destination destination) {
  if (routes_.has_flag(destination))
    define_variable(flag_name(destination), Type::boolean, "false");
}

}  // namespace kiln::shader
