#include "frontend/extract/host_targets.hpp"

#include "frontend/common/diagnostics.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/common/vtables.hpp"
#include "frontend/extract/vtable_uses.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

/// A kernel ends the life of nothing that the host made, and most classes have such a function.
bool ends_a_life(const Function& function) {
  const std::string name = readable_name(function.getName());
  return name.find('~') != std::string::npos || name.starts_with("std::_Sp_counted") ||
         name.starts_with("std::__shared_ptr_");
}

}  // namespace

std::vector<Function*> HostTargets::add_needs_of(const Function& copy) {
  for (const Instruction& instruction : instructions(copy)) {
    const VtableRead read = vtable_read(instruction);
    if (read == VtableRead::member) {
      add_virtual_targets(any_slot, member_type_read(instruction));
    } else if (read != VtableRead::none || callee_name(instruction) == dynamic_cast_function) {
      add_all_classes();
    }
    const auto* call = dyn_cast<CallBase>(&instruction);
    if (!call || !call->isIndirectCall()) continue;
    const auto slot = slot_called(*call);
    slot ? add_virtual_targets(*slot, call->getFunctionType())
         : add_pointees(call->getFunctionType());
  }
  return std::exchange(added_, {});
}

void HostTargets::add_virtual_targets(std::int64_t slot, FunctionType* type) {
  if (!slots_seen_.emplace(slot, type).second) return;
  for (GlobalVariable* table : all_vtables()) {
    for (const AddressPoint& point : address_points(*table)) {
      for (std::int64_t each = 0; each < point.function_count(); ++each) {
        Function* target = slot == any_slot || slot == each ? point.function(each, type) : nullptr;
        if (!target || ends_a_life(*target)) continue;
        vtables_.insert(table);
        added_.push_back(target);
      }
    }
  }
}

void HostTargets::add_pointees(FunctionType* type) {
  if (!types_seen_.insert(type).second) return;
  for (std::size_t index = 0; index < program_.unit_count(); ++index) {
    Module& unit = program_.unit(index);
    Program::read_all(unit);
    for (Function& function : unit) {
      if (function.getFunctionType() != type || !is_pointed_to(function) || ends_a_life(function)) {
        continue;
      }
      pointees_.insert(&function);
      added_.push_back(&function);
    }
  }
}

void HostTargets::add_all_classes() {
  for (GlobalVariable* table : all_vtables()) {
    const StringRef symbol = table->getName();
    if (!symbol.starts_with("_ZTVSt") && !symbol.starts_with("_ZTVNSt")) vtables_.insert(table);
  }
}

const std::vector<GlobalVariable*>& HostTargets::all_vtables() {
  if (!all_vtables_.empty()) return all_vtables_;
  std::set<StringRef> seen;
  for (std::size_t index = 0; index < program_.unit_count(); ++index) {
    for (GlobalVariable& global : program_.unit(index).globals()) {
      // No finished object points to the table that is for constructing a base.
      if (!is_vtable(global) || !global.getName().starts_with("_ZTV")) continue;
      if (global.hasLocalLinkage() || seen.insert(global.getName()).second) {
        all_vtables_.push_back(cast<GlobalVariable>(&program_.resolve(global)));
      }
    }
  }
  return all_vtables_;
}

}  // namespace kiln::frontend
