#include "frontend/extract/places.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <array>
#include <map>

#include "frontend/common/cpp_abi.hpp"
#include "frontend/common/known_functions.hpp"
#include "frontend/rules/recursion.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;
using Functions = SetVector<const Function*>;

constexpr std::array<StringLiteral, 9> known_by_place{
    "kiln_shared_array", "kiln_barrier",      "kiln_barrier_count",
    "kiln_ballot",       "kiln_shuffle",      "kiln_shuffle_xor",
    "kiln_shuffle_up",   "kiln_shuffle_down", "kiln_warp_barrier"};

Functions functions_where(const Module& unit, auto holds) {
  Functions found;
  for (const Function& function : unit) {
    if (holds(function)) found.insert(&function);
  }
  return found;
}

Functions with_callers(Functions found, const Functions* among = nullptr) {
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const User* user : found[next]->users()) {
      const auto* call = dyn_cast<CallBase>(user);
      if (call && (!among || among->contains(call->getFunction())))
        found.insert(call->getFunction());
    }
  }
  return found;
}

std::vector<Function*> callees_of(const Function& function) {
  std::vector<Function*> callees;
  for (const Instruction& instruction : instructions(function)) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    if (call && call->getCalledFunction()) callees.push_back(call->getCalledFunction());
  }
  return callees;
}

Functions with_callees(Functions found) {
  for (std::size_t next = 0; next < found.size(); ++next)
    found.insert_range(callees_of(*found[next]));
  return found;
}

/// A function of C++ that is not the standard library's.
bool is_users_declaration(const Function& function) {
  const StringRef symbol = function.getName();
  return function.isDeclaration() && cpp_abi::is(cpp_abi::Kind::mangled, symbol) &&
         !cpp_abi::is(cpp_abi::Kind::standard_function, symbol);
}

class ArraySearch {
 public:
  /// Each claims more than the one before.
  enum class Way : std::uint8_t { none, within_unit, across_units };

  explicit ArraySearch(Program& program) : program_(program) {}

  const Function* out_of_place = nullptr;

  Way visit(Function& function) {
    if (function.getName() == "kiln_shared_array") return Way::within_unit;
    if (const auto [known, is_new] = ways_.try_emplace(&function, Way::none); !is_new) {
      return known->second;
    }
    Way way = Way::none;
    for (Function* reference : callees_of(function)) {
      auto* callee = dyn_cast<Function>(&program_.resolve(*reference));
      const Way onward = callee ? visit(*callee) : Way::none;
      const bool crosses =
          onward != Way::none && reference->isDeclaration() && !callee->isDeclaration();
      way = std::max(way, crosses ? Way::across_units : onward);
    }
    if (way == Way::across_units && !is_in_place(function)) out_of_place = &function;
    return ways_[&function] = way;
  }

 private:
  bool is_in_place(Function& function) {
    if (function.hasOptNone() || function.hasFnAttribute(Attribute::AlwaysInline)) return true;
    Module& unit = *function.getParent();
    if (!kept_.contains(&unit)) {
      Program::read_all(unit);
      kept_.emplace(&unit, functions_to_keep_in_place(unit));
    }
    return kept_.at(&unit).contains(&function);
  }

  Program& program_;
  std::map<const Function*, Way> ways_;
  std::map<const Module*, Functions> kept_;
};

}  // namespace

Functions functions_to_keep_in_place(const Module& unit) {
  const Functions in_groups =
      with_callees(with_callers(functions_where(unit, [](const Function& each) {
        return needs_group(each.getName()) ||
               cpp_abi::is(cpp_abi::Kind::entry_over_groups, each.getName());
      })));
  Functions kept =
      with_callers(functions_where(unit,
                                   [&](const Function& each) {
                                     return in_groups.contains(&each) && is_users_declaration(each);
                                   }),
                   &in_groups);
  kept.set_union(with_callers(functions_where(
      unit, [](const Function& each) { return is_contained(known_by_place, each.getName()); })));
  return kept;
}

Functions functions_that_may_not_end(Module& unit) {
  const Functions reached = with_callees(functions_where(unit, [](const Function& each) {
    return cpp_abi::is(cpp_abi::Kind::entry, each.getName());
  }));
  const auto takes_values = [](const Function* function) {
    return none_of(function->args(),
                   [](const Argument& each) { return each.getType()->isPointerTy(); });
  };
  Functions recursive;
  for (const Cycle& cycle : find_cycles(unit)) {
    if (reached.contains(cycle.front()) && all_of(cycle, takes_values))
      recursive.insert_range(cycle);
  }
  return with_callers(recursive, &reached);
}

const Function* find_function_out_of_place(Program& program, Function& entry) {
  ArraySearch search(program);
  search.visit(entry);
  return search.out_of_place;
}

}  // namespace kiln::frontend
