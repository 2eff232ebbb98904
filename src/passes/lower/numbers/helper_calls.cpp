#include "passes/lower/numbers/helper_calls.hpp"

#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

const Helper* find_helper(std::span<const Helper> helpers, const Function& function,
                          const Instruction& instruction) {
  for (const Helper& helper : helpers) {
    if (helper.serves(function, instruction)) return &helper;
  }
  return nullptr;
}

Type on_bits(Type type) { return is_float(type) ? integer_like(type) : type; }

class CallHelpers final : public Rewriter {
 public:
  CallHelpers(const Function& function, Builder& builder, Module& module,
              std::span<const Helper> helpers)
      : Rewriter(function, builder), module_(module), helpers_(helpers) {}

 private:
  void rewrite(const Instruction& instruction) override {
    const Helper* helper = find_helper(helpers_, source, instruction);
    if (helper == nullptr) return void(copy(instruction));
    Values arguments = map(instruction.operands);
    for (Value& argument : arguments) argument = as(on_bits(build.type(argument)), argument);
    const Values results =
        call_builtin(module_, build, helper->name, arguments, {on_bits(helper->result)});
    bind(instruction.result(), as(helper->result, results[0]));
  }

  Value as(Type type, Value value) {
    return build.type(value) == type ? value : build.convert(Op::bitcast, type, value);
  }

  Module& module_;
  std::span<const Helper> helpers_;
};

FunctionId declare(Module& module, std::string_view name, const Types& parameter_types,
                   const Types& result_types) {
  for (const FunctionId id : module.functions.handles()) {
    if (module.functions[id].is_declaration() && module.functions[id].name == name) return id;
  }
  Function declared;
  declared.name = name;
  declared.result_types = result_types;
  for (const Type type : parameter_types) declared.add_parameter(type);
  return module.functions.add(std::move(declared));
}

}  // namespace

bool Helper::serves(const Function& function, const Instruction& instruction) const {
  return instruction.op == op && function.type(instruction.result()) == result &&
         function.type(instruction.operands[0]) == operand;
}

bool call_helpers(Module& module, std::span<const Helper> helpers) {
  const HandleRange all = module.functions.handles();
  return call_helpers_in(module, std::vector(all.begin(), all.end()), helpers);
}

bool call_helpers_in(Module& module, std::span<const FunctionId> functions,
                     std::span<const Helper> helpers) {
  bool found = false;
  for (const FunctionId id : functions) {
    Function& caller = module.functions[id];
    const auto needs_help = [&](const Instruction& instruction) {
      return find_helper(helpers, caller, instruction) != nullptr;
    };
    if (!caller.contains(needs_help)) continue;
    rewrite_function<CallHelpers>(caller, module, helpers);
    found = true;
  }
  return found;
}

Values call_builtin(Module& module, Builder& build, std::string_view name, const Values& arguments,
                    const Types& result_types) {
  const FunctionId callee = declare(module, name, build.function().types(arguments), result_types);
  return build.call(callee, arguments, result_types);
}

}  // namespace kiln::passes
