#include "frontend/extract/host_targets.hpp"

#include <llvm/IR/InstIterator.h>

#include "frontend/common/cpp_abi.hpp"
#include "frontend/common/diagnostics.hpp"
#include "frontend/common/markers.hpp"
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

/// Most C++ types are just `ptr` to LLVM, but the size of the object behind a reference is known.
bool takes_same_references(const CallBase& call, const Function& target) {
  return all_of(seq(call.arg_size()), [&](unsigned index) {
    const std::uint64_t given = call.getAttributes().getParamDereferenceableBytes(index);
    const std::uint64_t taken = target.getParamDereferenceableBytes(index);
    // `this` may be of a base or of a derived class.
    return given == 0 || taken == 0 || given == taken ||
           call.getArgOperand(index) == object_called(call);
  });
}

/// Whether an object that points there may be of the class with that type information.
bool may_be_a(const AddressPoint& point, const Value& information) {
  const auto& global = cast<GlobalValue>(information);
  if (global.hasLocalLinkage()) return global.getParent() == point.table->getParent();
  const std::string name = cpp_abi::type_in_metadata(global.getName());
  return point.may_have_type(0, MDString::get(global.getContext(), name));
}

/// A read does not tell its object's class, and a large program has thousands. Most of them can
/// share the answer that lower/dispatch.cpp gives for a table that it does not know.
bool needs_own_answer(const AddressPoint& point, const Instruction& read) {
  const std::int64_t slot = slot_read(read);
  const Constant* entry = point.entry(slot);
  if (const Value* tested = type_tested_for(read))
    return entry && entry->getName() == tested->getName();
  return entry && (slot != AddressPoint::top_slot || point.number(slot) != 0);
}

}  // namespace

std::vector<Function*> HostTargets::add_needs_of(const Function& copy) {
  for (const Instruction& instruction : instructions(copy)) {
    const VtableRead read = vtable_read(instruction);
    const auto* call = dyn_cast<CallBase>(&instruction);
    if (read == VtableRead::member) {
      add_member_targets(instruction);
    } else if (read != VtableRead::none) {
      add_classes([&](const AddressPoint& point) { return needs_own_answer(point, instruction); });
    } else if (callee_name(instruction) == cpp_abi::dynamic_cast_function) {
      add_classes(
          [&](const AddressPoint& point) { return may_be_a(point, *call->getArgOperand(1)); });
    } else if (call && call->isIndirectCall()) {
      add_targets(*call);
    }
  }
  return std::exchange(added_, {});
}

void HostTargets::add_targets(const CallBase& call) {
  const Metadata* of_class = static_type(*call.getCalledOperand());
  if (!calls_seen_.emplace(call.getFunctionType(), call.getAttributes().getRawPointer(), of_class)
           .second)
    return;
  const std::optional<std::int64_t> slot = slot_called(call);
  if (!slot) return add_pointees(call);
  for (const AddressPoint& point : all_points()) {
    Function* target = point.function(*slot, call.getFunctionType());
    if (target && point.may_have_type(0, of_class) && takes_same_references(call, *target))
      add_virtual_target(point, *target);
  }
}

void HostTargets::add_member_targets(const Instruction& read) {
  const FunctionType* type = member_type_read(read);
  for (const AddressPoint& point : all_points()) {
    for (const std::int64_t slot : seq(point.function_count())) {
      Function* target = point.function(slot, type);
      if (target && point.may_have_type(slot, static_type(read)))
        add_virtual_target(point, *target);
    }
  }
}

void HostTargets::add_virtual_target(const AddressPoint& point, Function& target) {
  if (ends_a_life(target)) return;
  vtables_.insert(point.table);
  added_.push_back(&target);
}

void HostTargets::add_pointees(const CallBase& call) {
  for (std::size_t index = 0; index < program_.unit_count(); ++index) {
    Module& unit = program_.unit(index);
    for (Function& function : unit) {
      if (function.getFunctionType() != call.getFunctionType() ||
          !takes_same_references(call, function))
        continue;
      Program::read_all(unit);
      if (!is_pointed_to(function) || ends_a_life(function)) continue;
      pointees_.insert(&function);
      added_.push_back(&function);
    }
  }
}

void HostTargets::add_classes(function_ref<bool(const AddressPoint&)> is_wanted) {
  for (const AddressPoint& point : all_points()) {
    const bool is_standard = cpp_abi::is(cpp_abi::Kind::standard_vtable, point.table->getName());
    if (!is_standard && is_wanted(point)) vtables_.insert(point.table);
  }
}

const std::vector<AddressPoint>& HostTargets::all_points() {
  if (!all_points_.empty()) return all_points_;
  std::set<StringRef> seen;
  for (std::size_t index = 0; index < program_.unit_count(); ++index) {
    for (GlobalVariable& global : program_.unit(index).globals()) {
      // No finished object points to the table that is for constructing a base.
      if (!is_vtable(global) || !cpp_abi::is(cpp_abi::Kind::vtable, global.getName())) continue;
      if (global.hasLocalLinkage() || seen.insert(global.getName()).second) {
        auto& table = cast<GlobalVariable>(program_.resolve(global));
        Program::read_metadata(*table.getParent());
        append_range(all_points_, address_points(table));
      }
    }
  }
  return all_points_;
}

}  // namespace kiln::frontend
