#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>

#include "ir/text.hpp"
#include "support/code_writer.hpp"

namespace kiln::ir {
namespace {

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
    result += plain ? std::string(1, c) : format("\\{:02x}", static_cast<std::uint8_t>(c));
  }
  return result + '"';
}

std::string spell_bytes(std::string_view bytes) {
  return in_quotes(
      join(bytes, "", [](char byte) { return format("{:02x}", static_cast<std::uint8_t>(byte)); }));
}

std::string spell_constant(Constant constant) {
  if (is_vector(constant.type)) {
    const std::string lane = spell_constant({element_of(constant.type), constant.bits});
    return format("{} {}", name(constant.type), lane.substr(lane.find(' ') + 1));
  }
  if (constant.type == Type::boolean) return constant.bits != 0 ? "true" : "false";
  if (constant.type == Type::ptr) return "null";
  if (is_integer(constant.type)) return format("{} {}", name(constant.type), constant.as_signed());
  const double value = constant.as_double();
  if (!std::isfinite(value)) return format("{} {:#x}", name(constant.type), constant.bits);
  return constant.type == Type::f32 ? format("f32 {}", static_cast<float>(value))
                                    : format("f64 {}", value);
}

std::string spell_attributes(const Instruction& instruction) {
  const Attributes& attributes = instruction.attributes;
  std::vector<std::string> items;
  const auto add_unless_default = [&](const auto& names, auto choice) {
    if (choice != decltype(choice){}) items.emplace_back(names[static_cast<int>(choice)]);
  };
  if (attributes.alignment != 0) items.push_back(format("align {}", attributes.alignment));
  if (attributes.width != 0) items.push_back(format("width {}", attributes.width));
  add_unless_default(space_names, attributes.space);
  add_unless_default(order_names, attributes.order);
  add_unless_default(scope_names, attributes.scope);
  add_unless_default(unroll_names, attributes.unroll);
  for (const auto& [flag_name, member] : flag_attributes) {
    if (attributes.*member) items.emplace_back(flag_name);
  }
  for (const Case& entry : instruction.cases) {
    items.push_back(format("case {} {}", entry.value, entry.region));
  }
  return items.empty() ? "" : format(" [{}]", join(items, ", "));
}

/// "@name" for each item. Names need not be unique in a module, but must be in its text.
template <class T>
Table<T, std::string> unique_symbols(const Arena<T>& items) {
  Table<T, std::string> symbols(items);
  std::set<std::string> taken;
  for (const Handle<T> id : items.handles()) {
    std::string symbol = items[id].name;
    while (!taken.insert(symbol).second) symbol += format(".{}", id.index);
    const bool bare = !symbol.empty() && std::ranges::all_of(symbol, [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '_' || c == '.';
    });
    symbols[id] = "@" + (bare ? symbol : in_quotes(symbol));
  }
  return symbols;
}

class Printer {
 public:
  explicit Printer(const Module& module)
      : module_(module),
        variables_(unique_symbols(module.variables)),
        functions_(unique_symbols(module.functions)) {}

  std::string run() {
    if (module_.pointer_bytes != 8) out_.line("pointer_bytes {}", module_.pointer_bytes);
    for (const VariableId id : module_.variables.handles()) print_variable(id);
    for (const SiteId id : module_.sites.handles()) {
      const Site& site = module_.sites[id];
      out_.line("site #{} {} {} {}", id.index, in_quotes(site.message), in_quotes(site.file),
                site.line);
    }
    for (const FunctionId id : module_.functions.handles()) print_function(id);
    return out_.take();
  }

 private:
  void print_variable(VariableId id) {
    const Variable& variable = module_.variables[id];
    std::string contents;
    if (variable.space == Space::constant) {
      contents = format(" bytes {}", spell_bytes(variable.bytes));
    }
    for (const auto& [offset, bytes] : variable.known) {
      contents += format(" known {} {}", offset, spell_bytes(bytes));
    }
    for (const auto& [offset, buffer, alignment] : variable.views) {
      contents += format(" view {} {} align {}", offset, variables_[buffer], alignment);
    }
    for (const auto& [position, target] : variable.relocations) {
      contents += format(" pointer {} {}", position, variables_[target]);
    }
    out_.line("variable {} {} size {} align {}{}", variables_[id],
              space_names[static_cast<int>(variable.space)], variable.size, variable.alignment,
              contents);
  }

  void print_function(FunctionId id) {
    function_ = &module_.functions[id];
    numbers_.clear();
    labels_.clear();
    const std::string results =
        join(function_->result_types, ", ", [](Type type) { return name(type); });
    out_.line("{}{}function {}({}){}{}", id == module_.entry ? "entry " : "",
              function_->noinline ? "noinline " : "", functions_[id], define(function_->parameters),
              results.empty() ? "" : format(" -> ({})", results),
              function_->is_declaration() ? "" : " {");
    if (function_->is_declaration()) return;
    print_region(function_->body);
    out_.line("}}");
  }

  void print_region(const Region& region) {
    out_.indented([&] {
      for (const InstructionId id : region) print_instruction(function_->instructions[id]);
    });
  }

  void print_instruction(const Instruction& instruction) {
    std::string text = instruction.results.empty() ? "" : define(instruction.results) + " = ";
    text += name(instruction.op);
    if (const std::string immediate = spell_immediate(instruction); !immediate.empty()) {
      text += " " + immediate;
    }
    if (!instruction.operands.empty()) {
      text += " " + join(instruction.operands, ", ", [&](Value value) { return spell(value); });
    }
    text += spell_attributes(instruction);
    if (!instruction.parameters().empty())
      text += format(" ({})", define(instruction.parameters()));
    for (const Region& region : instruction.regions) {
      out_.line("{} {{", std::exchange(text, "}"));
      print_region(region);
    }
    out_.line("{}", text);
  }

  std::string spell_immediate(const Instruction& instruction) {
    if (is_construct(instruction.op)) return label(instruction.id);
    switch (info(instruction.op).immediate) {
      case Immediate::none: break;
      case Immediate::variable: return variables_[instruction.variable()];
      case Immediate::function: return functions_[instruction.callee()];
      case Immediate::site: return format("#{}", instruction.immediate);
      case Immediate::construct: return label(instruction.target());
      case Immediate::axis: return std::string(axis_names[instruction.axis()]);
      case Immediate::number: return std::to_string(instruction.immediate);
      case Immediate::atomic_op: return std::string(atomic_op_names[instruction.immediate]);
    }
    return "";
  }

  std::string label(InstructionId construct) {
    return format("^{}", labels_.emplace(construct, labels_.size()).first->second);
  }

  std::string define(const Values& values) {
    return join(values, ", ", [&](Value value) {
      return format("{}: {}", spell(value), name(function_->type(value)));
    });
  }

  std::string spell(Value value) {
    if (const auto constant = function_->constant(value)) return spell_constant(*constant);
    return format("%{}", numbers_.emplace(value, numbers_.size()).first->second);
  }

  const Module& module_;
  Table<Variable, std::string> variables_;
  Table<Function, std::string> functions_;
  CodeWriter out_;
  const Function* function_ = nullptr;
  std::map<Value, std::size_t> numbers_;
  std::map<InstructionId, std::size_t> labels_;
};

}  // namespace

std::string print(const Module& module) { return Printer(module).run(); }

}  // namespace kiln::ir
