#include "targets/c_like/function_printer.hpp"

#include <algorithm>

namespace kiln::c_like {

using namespace ir;
using passes::Destination;
using passes::JumpForm;

namespace {

/// GLSL reserves each name with two underscores in a row.
std::string prefixed(char kind, std::uint32_t index, std::string_view name) {
  std::string text = format("{}{}_{}", kind, index, identifier(name));
  const auto doubled = [](char a, char b) { return a == '_' && b == '_'; };
  text.erase(std::ranges::unique(text, doubled).begin(), text.end());
  if (text.ends_with('_')) text.pop_back();
  return text;
}

std::string label_of(Destination destination) {
  return format("{}{}", destination.op == Op::exit ? "end" : "next", destination.construct.index);
}

}  // namespace

std::string name_of(Value value) { return format("v{}", value.index); }

std::string name_of(const Module& module, FunctionId function) {
  return prefixed('f', function.index, module.functions[function].name);
}

std::string name_of(const Module& module, VariableId variable) {
  return prefixed('m', variable.index, module.variables[variable].name);
}

std::string declare_result_type(CodeWriter& out, std::string_view function, const Types& results,
                                std::string_view (*spell)(Type), bool needs_typedef) {
  if (results.size() <= 1) return std::string(results.empty() ? "void" : spell(results[0]));
  std::string members;
  for (std::size_t index = 0; index < results.size(); ++index) {
    members += format("{} r{}; ", spell(results[index]), index);
  }
  std::string name = format("{}_results", function);
  needs_typedef ? out.line("typedef struct {{ {}}} {};", members, name)
                : out.line("struct {} {{ {}}};", name, members);
  return name;
}

std::string_view common_pattern(Op op) {
  switch (op) {
    case Op::add:
    case Op::fadd: return "{0} + {1}";
    case Op::sub:
    case Op::fsub: return "{0} - {1}";
    case Op::mul:
    case Op::fmul: return "{0} * {1}";
    case Op::udiv:
    case Op::fdiv: return "{0} / {1}";
    case Op::urem: return "{0} % {1}";
    case Op::bit_and: return "{0} & {1}";
    case Op::bit_or: return "{0} | {1}";
    case Op::bit_xor: return "{0} ^ {1}";
    case Op::shl: return "{0} << {1}";
    case Op::lshr: return "{0} >> {1}";
    case Op::sqrt:
    case Op::sqrt_approx: return "sqrt({0})";
    case Op::fma: return "fma({0}, {1}, {2})";
    case Op::mad: return "{0} * {1} + {2}";
    case Op::fneg: return "-{0}";
    case Op::floor: return "floor({0})";
    case Op::ceil: return "ceil({0})";
    case Op::trunc: return "trunc({0})";
    case Op::rcp_approx: return "1.0f / {0}";
    case Op::exp2_approx: return "exp2({0})";
    case Op::log2_approx: return "log2({0})";
    case Op::sin_approx: return "sin({0})";
    case Op::cos_approx: return "cos({0})";
    case Op::eq:
    case Op::feq: return "{0} == {1}";
    case Op::ne:
    case Op::fne: return "{0} != {1}";
    case Op::ult:
    case Op::flt: return "{0} < {1}";
    case Op::ule:
    case Op::fle: return "{0} <= {1}";
    default: return {};
  }
}

FunctionPrinter::FunctionPrinter(const Module& module, FunctionId id, CodeWriter& out)
    : module(module), function(module.functions[id]), out(out), id_(id), jumps_(function) {}

void FunctionPrinter::print_body() {
  print_region(function.body);
  if (function.instructions[function.body.back()].op == Op::ret) return;
  // Its end cannot be reached, which the compiler may not see.
  std::vector<std::string> zeros;
  zeros.reserve(function.result_types.size());
  for (const Type type : function.result_types) zeros.push_back(spell(Constant{type, 0}));
  if (!zeros.empty()) out.line("return {};", returned(zeros));
}

// --- As in C
// ---------------------------------------------------------------------------------------

void FunctionPrinter::declare(Binding /*binding*/, std::string_view type, std::string_view name,
                              std::string_view value) {
  out.line("{} {} = {};", type, name, value);
}

std::vector<std::string> FunctionPrinter::arguments_of(const Instruction& call) const {
  return texts(call.operands);
}

std::string FunctionPrinter::struct_value(std::string_view type, std::string_view members) const {
  return format("({}){{{}}}", type, members);
}

void FunctionPrinter::open_loop(const Instruction& /*loop*/) { out.line("for (;;) {{"); }

std::string FunctionPrinter::case_labels(const std::vector<std::uint32_t>& values) const {
  if (values.empty()) return "default:";
  return join(values, " ", [](std::uint32_t value) { return format("case {}u:", value); });
}

// --- Values
// ----------------------------------------------------------------------------------------

std::string FunctionPrinter::text(Value value) const {
  const auto constant = function.constant(value);
  return constant ? spell(*constant) : name_of(value);
}

std::vector<std::string> FunctionPrinter::texts(const Values& values) const {
  std::vector<std::string> all;
  all.reserve(values.size());
  for (const Value value : values) all.push_back(text(value));
  return all;
}

void FunctionPrinter::define(Value value, std::string_view expression) {
  declare(Binding::fixed, spell(function.type(value)), name_of(value), expression);
}

// --- Statements
// ------------------------------------------------------------------------------------

void FunctionPrinter::print_region(const Region& region) {
  for (const InstructionId id : region) {
    const Instruction& instruction = function.instructions[id];
    switch (instruction.op) {
      case Op::unreachable: break;
      case Op::call: print_call(instruction); break;
      case Op::exit:
      case Op::repeat: print_jump(instruction); break;
      case Op::ret: print_return(instruction); break;
      default:
        is_construct(instruction.op) ? print_construct(instruction) : print_operation(instruction);
    }
  }
}

void FunctionPrinter::print_call(const Instruction& call) {
  const std::string callee = name_of(module, call.callee());
  const std::string expression = format("{}({})", callee, join(arguments_of(call), ", "));
  if (call.results.empty()) return out.line("{};", expression);
  if (call.results.size() == 1) return define(call.result(), expression);
  define_members(call, callee + "_results", expression,
                 [](std::size_t index) { return format("r{}", index); });
}

void FunctionPrinter::print_construct(const Instruction& construct) {
  for (const Value result : construct.results) {
    const Type type = function.type(result);
    declare(Binding::assignable, spell(type), name_of(result), spell(Constant{type, 0}));
  }
  switch (construct.op) {
    case Op::if_else: print_if(construct); break;
    case Op::switch_on: print_switch(construct); break;
    case Op::loop: print_loop(construct); break;
    default: print_region(construct.regions[0]);  // Names are unique, so it needs no scope.
  }
  print_label({Op::exit, construct.id});
}

std::optional<JumpForm> FunctionPrinter::lone_jump(const Region& region) const {
  const Instruction& first = function.instructions[region.front()];
  if (!is_jump(first.op)) return {};
  for (std::size_t index = 0; index < first.operands.size(); ++index) {
    if (changes_receiver(first, index)) return {};
  }
  return jumps_.form(first);
}

void FunctionPrinter::print_if(const Instruction& branch) {
  const bool is_negated = lone_jump(branch.regions[0]) == JumpForm::falls;
  const bool has_else = !is_negated && lone_jump(branch.regions[1]) != JumpForm::falls;
  const std::string head = format("if ({}{})", is_negated ? "!" : "", text(branch.operands[0]));
  if (!has_else && lone_jump(branch.regions[is_negated ? 1 : 0]) == JumpForm::breaks) {
    return out.line("{} {{ break; }}", head);
  }
  out.line("{} {{", head);
  out.indented([&] { print_region(branch.regions[is_negated ? 1 : 0]); });
  if (has_else) {
    out.line("}} else {{");
    out.indented([&] { print_region(branch.regions[1]); });
  }
  out.line("}}");
}

void FunctionPrinter::print_switch(const Instruction& choice) {
  if (choice.cases.empty()) {
    const auto [head, end] = wrapper();
    out.line("{}", head);
    out.indented([&] { print_region(choice.regions[0]); });
    return out.line("{}", end);
  }
  std::vector<std::vector<std::uint32_t>> values(choice.regions.size());
  for (const Case& entry : choice.cases) values[entry.region].push_back(entry.value);
  out.line("switch ({}) {{", text(choice.operands[0]));
  for (std::size_t index = 0; index < choice.regions.size(); ++index) {
    if (values[index].empty() && index + 1 < choice.regions.size()) continue;
    out.line("{} {{", case_labels(values[index]));
    out.indented([&] {
      print_region(choice.regions[index]);
      if (cases_fall_through()) out.line("break;");
    });
    out.line("}}");
  }
  out.line("}}");
}

void FunctionPrinter::print_loop(const Instruction& loop) {
  for (std::size_t index = 0; index < loop.operands.size(); ++index) {
    const Value parameter = loop.parameters()[index];
    if (parameter == counter_of(loop)) continue;
    declare(Binding::assignable, spell(function.type(parameter)), name_of(parameter),
            text(loop.operands[index]));
  }
  open_loop(loop);
  out.indented([&] {
    print_region(loop.regions[0]);
    print_label({Op::repeat, loop.id});
  });
  out.line("}}");
}

void FunctionPrinter::print_jump(const Instruction& jump) {
  assign(jump);
  switch (jumps_.form(jump)) {
    case JumpForm::breaks: return out.line("break;");
    case JumpForm::continues: return out.line("continue;");
    case JumpForm::far:
      return out.line("goto {};", *labels_.insert(label_of(Destination::of(jump))).first);
    default: return;
  }
}

void FunctionPrinter::print_label(Destination destination) {
  if (!labels_.empty() && labels_.erase(label_of(destination)) != 0) {
    out.line("{}:;", label_of(destination));
  }
}

void FunctionPrinter::print_return(const Instruction& ret) {
  if (!ret.operands.empty()) return out.line("return {};", returned(texts(ret.operands)));
  if (ret.id != function.body.back()) out.line("return;");
}

std::string FunctionPrinter::returned(const std::vector<std::string>& results) const {
  if (results.size() == 1) return results[0];
  return struct_value(name_of(module, id_) + "_results", join(results, ", "));
}

/// A construct's results start as zeros, and a loop counts its own counter.
bool FunctionPrinter::changes_receiver(const Instruction& jump, std::size_t index) const {
  const Value value = jump.operands[index];
  if (jump.op == Op::exit) return function.constant(value) != Constant{function.type(value), 0};
  const Value parameter = function.receivers(jump)[index];
  return value != parameter && parameter != counter_of(function.instructions[jump.target()]);
}

/// All at once: a value that is itself assigned is saved first.
void FunctionPrinter::assign(const Instruction& jump) {
  const ValueRange receivers = function.receivers(jump);
  std::vector<std::string> values = texts(jump.operands);
  for (std::size_t index = 0; index < receivers.size(); ++index) {
    const Value value = jump.operands[index];
    if (!changes_receiver(jump, index) || !receivers.contains(value)) continue;
    values[index] = format("old{}_{}", jump.id.index, index);
    declare(Binding::fixed, spell(function.type(value)), values[index], text(value));
  }
  for (std::size_t index = 0; index < receivers.size(); ++index) {
    if (changes_receiver(jump, index)) out.line("{} = {};", text(receivers[index]), values[index]);
  }
}

}  // namespace kiln::c_like
