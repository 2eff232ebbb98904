#include "builtins/link.hpp"

#include "support/format.hpp"
#include "support/internal_error.hpp"

namespace kiln::builtins {
namespace {

using namespace ir;

enum class Caller : std::uint8_t { kernel, builtin };

class Linker {
 public:
  Linker(Module& module, const Module& library, const Options& options)
      : module_(module),
        library_(library),
        options_(options),
        functions_(library.functions),
        variables_(library.variables) {}

  void run() {
    for (const FunctionId id : module_.functions.handles()) {
      if (module_.functions[id].is_declaration())
        define(id, resolve(module_.functions[id], Caller::kernel));
    }
  }

 private:
  FunctionId find_definition(std::string_view name) const {
    for (const FunctionId id : library_.functions.handles()) {
      const Function& function = library_.functions[id];
      if (function.name == name && !function.is_declaration()) return id;
    }
    return {};
  }

  FunctionId resolve(const Function& declared, Caller caller) const {
    FunctionId id;
    const auto prefer = [&](bool wanted, const char* suffix) {
      if (wanted && !id) id = find_definition(declared.name + suffix);
    };
    // What another builtin calls stays precise, or that one would miss its own bound.
    const bool is_fast = options_.approximates() && caller == Caller::kernel;
    prefer(is_fast && options_.shader, "_fast_shader");
    prefer(is_fast, "_fast");
    prefer(options_.extended, "_extended");
    prefer(options_.shader, "_shader");
    prefer(options_.gpu_approximations, "_gpu");
    prefer(options_.half_conversions, "_f16");
    prefer(options_.bfloat16_conversions, "_bf16");
    prefer(true, "");
    if (!id) throw InternalError(format("there is no builtin named {}", declared.name));
    const Function& defined = library_.functions[id];
    if (defined.result_types != declared.result_types ||
        defined.types(defined.parameters) != declared.types(declared.parameters)) {
      throw InternalError(format("the builtin {} is declared with other types", declared.name));
    }
    return id;
  }

  void define(FunctionId id, FunctionId original) {
    functions_[original] = id;
    Function& function = module_.functions[id] = library_.functions[original];
    function.is_builtin = true;
    function.walk([&](const Instruction& found) {
      Instruction& instruction = function.instructions[found.id];
      if (found.op == Op::call) instruction.immediate = import(found.callee()).index;
      if (found.op == Op::address) instruction.immediate = import(found.variable()).index;
      ensure(found.op != Op::trap, "no builtin traps");
    });
  }

  FunctionId import(FunctionId id) {
    if (library_.functions[id].is_declaration())
      id = resolve(library_.functions[id], Caller::builtin);
    if (!functions_[id]) define(module_.functions.add({}), id);
    return functions_[id];
  }

  VariableId import(VariableId id) {
    if (!variables_[id]) {
      variables_[id] = module_.variables.add(library_.variables[id]);
      for (Relocation& relocation : module_.variables[variables_[id]].relocations) {
        ensure(module_.pointer_bytes == library_.pointer_bytes, "a builtin's pointers fit");
        relocation.target = import(relocation.target);
      }
    }
    return variables_[id];
  }

  Module& module_;
  const Module& library_;
  const Options& options_;
  Table<Function, FunctionId> functions_;
  Table<Variable, VariableId> variables_;
};

}  // namespace

void link_from(Module& module, const Module& library, const Options& options) {
  Linker(module, library, options).run();
}

}  // namespace kiln::builtins
