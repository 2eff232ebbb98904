#include "frontend/rules/memory_rules.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <optional>

#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/rules/origins.hpp"
#include "frontend/rules/rules.hpp"
#include "support/format.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

std::optional<Violation> check_dereference(OriginAnalysis& origins, const Value* pointer,
                                           const Arguments& arguments) {
  const Origins set = origins.of(pointer);
  if (set.test(host_pointer)) {
    return Violation{
        "follows a pointer or reference into the host's memory",
        "capture and pass by value; upload arrays to a buffer and give the kernel its view, or put "
        "objects that hold pointers in a kiln::Mirror. In a member function, capture the members "
        "themselves and not `this`"};
  }
  // With a mirror, it is checked while the kernel runs.
  if (!set.empty() && !has_address(set) && arguments.layout.mirrors.empty()) {
    return Violation{"follows a host pointer that it found in a buffer or made from a number",
                     "store an index into a view in place of the pointer"};
  }
  for (const unsigned origin : set) {
    const auto* global = dyn_cast_or_null<GlobalVariable>(origins.object(origin));
    if (!global || !global->hasAttribute(problem_attribute)) continue;
    return Violation{
        format("uses the global variable '{}', which {}",
               global->getAttribute(name_attribute).getValueAsString().str(),
               global->getAttribute(problem_attribute).getValueAsString().str()),
        "make it constexpr, pass its value as an argument, or keep it in a buffer. If each thread "
        "should have its own, as of a random engine, make it thread_local"};
  }
  return std::nullopt;
}

std::optional<Violation> check_handle(OriginAnalysis& origins, const Value* handle) {
  const Origins set = origins.of(handle);
  if (!set.test(plain_data) || set.test(view_handle) || has_address(set)) return std::nullopt;
  return Violation{"uses a view that is stored in a buffer, in a union or as raw bytes",
                   "pass views as arguments or captures, or in structs and arrays among those"};
}

/// A kernel has its own copies of globals, at other addresses than the host's.
std::optional<Violation> check_comparison(OriginAnalysis& origins, const ICmpInst& comparison) {
  const auto is_hosts = [&](const Value* pointer) {
    const Origins set = origins.of(pointer);
    return !isa<Constant>(pointer) && !set.empty() && !has_address(set);
  };
  const auto may_be_global = [&](const Value* pointer) {
    for (const unsigned origin : origins.of(pointer)) {
      if (isa_and_nonnull<GlobalValue>(origins.object(origin)) && !origins.is_symbol(origin))
        return true;
    }
    return false;
  };
  const auto operands = comparison.operand_values();
  if (!comparison.getOperand(0)->getType()->isPointerTy() || none_of(operands, is_hosts) ||
      none_of(operands, may_be_global)) {
    return std::nullopt;
  }
  return Violation{"compares a pointer from the host with the address of a global",
                   "compare them on the host, or pass an enumerator or an index"};
}

}  // namespace

bool may_write_arguments(const std::vector<Function*>& functions, const Arguments& arguments) {
  const Function& entry = *functions.front();
  if (entry.arg_empty() || entry.getArg(0)->onlyReadsMemory()) return false;
  OriginAnalysis origins(functions, arguments);
  const auto is_argument = [&](const Use* pointer) {
    return origins.of(*pointer).test(argument_memory);
  };
  return any_of(functions, [&](const Function* function) {
    return any_of(instructions(*function), [&](const Instruction& instruction) {
      return any_of(written_by(instruction), is_argument);
    });
  });
}

bool meets_host_code(Function& entry, const Arguments& arguments) {
  const Module& module = *entry.getParent();
  const auto has_number = [](const GlobalVariable& each) {
    return each.hasAttribute(symbol_attribute);
  };
  if (!module.getFunction(unknown_code_marker) && none_of(module.globals(), has_number))
    return false;
  const std::vector<Function*> functions = reachable_from(entry);
  OriginAnalysis origins(functions, arguments);
  const auto is_hosts = [&](const Value* pointer) {
    const Origins set = origins.of(pointer);
    return set.test(host_pointer) || (set.test(plain_data) && !has_address(set));
  };
  const auto is_symbol = [&](const Value* pointer) {
    const Origins set = origins.of(pointer);
    for (const unsigned origin : set) {
      if (!origins.is_symbol(origin)) return false;
    }
    return !set.empty();
  };
  const auto gives_away = [&](const Instruction& store) {
    return isa<StoreInst>(store) && is_symbol(store.getOperand(0)) &&
           origins.of(store.getOperand(1)).test(buffer_memory);
  };
  return any_of(functions, [&](const Function* function) {
    return any_of(instructions(*function), [&](const Instruction& each) {
      if (callee_name(each) == unknown_code_marker) return is_hosts(each.getOperand(0));
      return gives_away(each) || (isa<ICmpInst>(each) && any_of(each.operand_values(), is_symbol) &&
                                  any_of(each.operand_values(), is_hosts));
    });
  });
}

std::vector<Finding> check_memory(const std::vector<Function*>& functions,
                                  const Arguments& arguments) {
  OriginAnalysis origins(functions, arguments);
  std::vector<Finding> findings;
  for (Function* function : functions) {
    for (Instruction& instruction : instructions(*function)) {
      std::optional<Violation> violation;
      if (callee_name(instruction) == "kiln_view_address") {
        violation = check_handle(origins, instruction.getOperand(0));
      } else if (const auto* comparison = dyn_cast<ICmpInst>(&instruction)) {
        violation = check_comparison(origins, *comparison);
      }
      for (const Use* pointer : dereferenced_by(instruction)) {
        if (!violation) violation = check_dereference(origins, *pointer, arguments);
      }
      if (violation) findings.push_back({&instruction, *violation});
    }
  }
  return findings;
}

}  // namespace kiln::frontend
