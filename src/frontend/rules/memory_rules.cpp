#include "frontend/rules/memory_rules.hpp"

#include <llvm/ADT/SparseBitVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <deque>
#include <optional>

#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"
#include "support/format.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

/// Where a value's bits may have come from: one of these, or the address of an alloca or a global.
enum Origin : std::uint8_t {
  host_pointer,
  plain_data,  // Other bytes that the host supplied.
  view_handle,
  // From here on, each is the address of memory that a kernel can use.
  argument_memory,
  buffer_memory,
  first_object,
};

using Origins = SparseBitVector<>;

Origins only(unsigned origin) {
  Origins set;
  set.set(origin);
  return set;
}

bool has_address(const Origins& set) { return !set.empty() && set.find_last() >= argument_memory; }

/// A flow-insensitive points-to analysis, in which each object has one set for all its contents.
class OriginAnalysis {
 public:
  OriginAnalysis(const std::vector<Function*>& functions, const Arguments& arguments)
      : arguments_(arguments), data_(functions.front()->getDataLayout()) {
    contents_.resize(first_object);
    objects_.resize(first_object);
    contents_[buffer_memory] = only(plain_data);
    if (!functions.front()->arg_empty()) {
      entry_parameter_ = functions.front()->getArg(0);
      values_[entry_parameter_] = only(argument_memory);
    }
    do {
      changed_ = false;
      for (const Function* function : functions) {
        for (const Instruction& instruction : instructions(*function)) visit(instruction);
      }
    } while (changed_);
  }

  Origins of(const Value* value) {
    if (isa<AllocaInst, GlobalValue>(value)) return only(number(value));
    const auto* constant = dyn_cast<Constant>(value);
    if (!constant) return values_.lookup(value);
    Origins set;
    if (isa<ConstantExpr>(constant) &&
        cast<ConstantExpr>(constant)->getOpcode() == Instruction::IntToPtr) {
      set.set(plain_data);
    }
    for (const Value* operand : constant->operand_values()) set |= of(operand);
    return set;
  }

  const Value* object(unsigned origin) const { return objects_[origin]; }

 private:
  unsigned number(const Value* object) {
    const auto [entry, added] = numbers_.try_emplace(object, objects_.size());
    const unsigned origin = entry->second;
    if (added) {
      objects_.push_back(object);
      contents_.emplace_back();
      const auto* global = dyn_cast<GlobalVariable>(object);
      if (global && global->hasInitializer()) contents_[origin] = of(global->getInitializer());
    }
    return origin;
  }

  bool can_hold_pointer(Type* type) const {
    return type->isSized() && !type->isFloatingPointTy() &&
           data_.getTypeStoreSize(type) >= data_.getPointerSize();
  }

  void flow(const Value* to, const Origins& from) {
    if (!from.empty()) changed_ |= values_[to] |= from;
  }

  Origins argument_bytes(const Value* pointer, std::optional<std::uint64_t> size) const {
    APInt offset(data_.getIndexTypeSizeInBits(pointer->getType()), 0);
    const bool known = size && entry_parameter_ == pointer->stripAndAccumulateConstantOffsets(
                                                       data_, offset, /*AllowNonInbounds=*/true);
    const auto overlaps = [&](std::uint64_t start) {
      return !known || (start < offset.getZExtValue() + *size &&
                        offset.getZExtValue() < start + data_.getPointerSize());
    };
    Origins set = only(plain_data);
    if (any_of(arguments_.layout.views, overlaps)) set.set(view_handle);
    for (const ByteRange& range : arguments_.host_pointers) {
      if (overlaps(range.offset)) set.set(host_pointer);
    }
    return set;
  }

  Origins read(const Value* pointer, std::optional<std::uint64_t> size) {
    Origins set;
    for (const unsigned origin : of(pointer)) {
      set |= origin == argument_memory ? argument_bytes(pointer, size) : contents_[origin];
    }
    return set;
  }

  void write(const Value* pointer, const Origins& set) {
    for (const unsigned origin : of(pointer)) {
      if (origin == buffer_memory) {  // Then a view that is read back is a view in a buffer.
        Origins stored = set;
        stored.reset(view_handle);
        changed_ |= contents_[origin] |= stored;
      } else if (origin >= first_object) {
        changed_ |= contents_[origin] |= set;
      }
    }
  }

  void visit(const Instruction& instruction) {
    if (const auto* call = dyn_cast<CallInst>(&instruction)) return visit_call(*call);
    if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
      return write(store->getPointerOperand(), of(store->getValueOperand()));
    }
    if (isa<ReturnInst>(instruction) && instruction.getNumOperands() == 1) {
      return flow(instruction.getFunction(), of(instruction.getOperand(0)));
    }
    if (!can_hold_pointer(instruction.getType()) || isa<AllocaInst>(instruction)) return;
    if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      const Value* pointer = instruction.getOperand(0);
      for (const Value* stored : drop_begin(instruction.operand_values()))
        write(pointer, of(stored));
      return flow(&instruction, read(pointer, data_.getTypeStoreSize(instruction.getType())));
    }
    if (isa<GetElementPtrInst>(instruction))
      return flow(&instruction, of(instruction.getOperand(0)));
    const bool is_distance = instruction.getOpcode() == Instruction::Sub &&
                             isa<PtrToIntOperator>(instruction.getOperand(1));
    if (is_distance) return;
    for (const Value* operand : instruction.operand_values()) flow(&instruction, of(operand));
  }

  void visit_call(const CallInst& call) {
    const Function* callee = call.getCalledFunction();
    if (!callee) return;
    if (!callee->isDeclaration()) {
      for (const auto& [parameter, argument] : zip(callee->args(), call.args())) {
        flow(&parameter, of(argument));
      }
      return flow(&call, values_.lookup(callee));
    }
    if (const auto* transfer = dyn_cast<MemTransferInst>(&call)) {
      std::optional<std::uint64_t> size;
      if (const auto length = transfer->getLengthInBytes()) size = length->getZExtValue();
      return write(transfer->getRawDest(), read(transfer->getRawSource(), size));
    }
    if (callee->getName() == "kiln_view_address") return flow(&call, only(buffer_memory));
    if (call.getType()->isPointerTy() && !call.arg_empty()) flow(&call, of(call.getArgOperand(0)));
  }

  const Arguments& arguments_;
  const DataLayout& data_;
  const Value* entry_parameter_ = nullptr;
  DenseMap<const Value*, Origins> values_;  // A function stands for its result.
  DenseMap<const Value*, unsigned> numbers_;
  std::vector<const Value*> objects_;
  std::deque<Origins> contents_;
  bool changed_ = false;
};

std::optional<Violation> check_dereference(OriginAnalysis& origins, const Value* pointer) {
  const Origins set = origins.of(pointer);
  if (set.test(host_pointer)) {
    return Violation{
        "follows a pointer or reference into the host's memory",
        "capture and pass by value; upload arrays to a buffer and give the kernel its view. In a "
        "member function, capture the members themselves and not `this`"};
  }
  if (!set.empty() && !has_address(set)) {
    return Violation{"follows a host pointer that it found in a buffer or made from a number",
                     "store an index into a view in place of the pointer"};
  }
  for (const unsigned origin : set) {
    const auto* global = dyn_cast_or_null<GlobalVariable>(origins.object(origin));
    if (!global || !global->hasAttribute(problem_attribute)) continue;
    return Violation{format("uses the global variable '{}', which {}",
                            global->getAttribute(name_attribute).getValueAsString().str(),
                            global->getAttribute(problem_attribute).getValueAsString().str()),
                     "make it constexpr, pass its value as an argument, or keep it in a buffer"};
  }
  return std::nullopt;
}

std::optional<Violation> check_handle(OriginAnalysis& origins, const Value* handle) {
  const Origins set = origins.of(handle);
  if (!set.test(plain_data) || set.test(view_handle) || has_address(set)) return std::nullopt;
  return Violation{"uses a view that is stored in a buffer, in a union or as raw bytes",
                   "pass views as arguments or captures, or in structs and arrays among those"};
}

/// A kernel has its own copies of functions and globals, at other addresses than the host's.
std::optional<Violation> check_comparison(OriginAnalysis& origins, const ICmpInst& comparison) {
  const auto is_hosts = [&](const Value* pointer) {
    const Origins set = origins.of(pointer);
    return !isa<Constant>(pointer) && !set.empty() && !has_address(set);
  };
  const auto may_be_global = [&](const Value* pointer) {
    for (const unsigned origin : origins.of(pointer)) {
      if (isa_and_nonnull<GlobalValue>(origins.object(origin))) return true;
    }
    return false;
  };
  const auto operands = comparison.operand_values();
  if (!comparison.getOperand(0)->getType()->isPointerTy() || none_of(operands, is_hosts) ||
      none_of(operands, may_be_global)) {
    return std::nullopt;
  }
  return Violation{"compares a pointer from the host with the address of a function or a global",
                   "compare them on the host, or pass an enumerator or an index"};
}

SmallVector<const Value*> dereferenced_by(const Instruction& instruction) {
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) return {store->getPointerOperand()};
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
    return {instruction.getOperand(0)};
  }
  SmallVector<const Value*> pointers;
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (call && call->getCalledFunction() && call->getCalledFunction()->isDeclaration() &&
      !call->doesNotAccessMemory() && !call->isDroppable()) {
    copy_if(call->args(), std::back_inserter(pointers),
            [](const Value* argument) { return argument->getType()->isPointerTy(); });
  }
  return pointers;
}

SmallVector<const Value*> written_by(const Instruction& instruction) {
  if (isa<LoadInst>(instruction) || !instruction.mayWriteToMemory() ||
      prints(callee_name(instruction))) {
    return {};
  }
  SmallVector<const Value*> pointers = dereferenced_by(instruction);
  // The functions of <cstring> that write do so through their first pointer, and return one.
  const bool copies = isa<MemIntrinsic>(instruction) || instruction.getType()->isPointerTy();
  if (copies && !pointers.empty()) pointers.truncate(1);
  return pointers;
}

}  // namespace

bool may_write_arguments(const std::vector<Function*>& functions, const Arguments& arguments) {
  const Function& entry = *functions.front();
  if (entry.arg_empty() || entry.getArg(0)->onlyReadsMemory()) return false;
  OriginAnalysis origins(functions, arguments);
  const auto is_argument = [&](const Value* pointer) {
    return origins.of(pointer).test(argument_memory);
  };
  return any_of(functions, [&](const Function* function) {
    return any_of(instructions(*function), [&](const Instruction& instruction) {
      return any_of(written_by(instruction), is_argument);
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
      for (const Value* pointer : dereferenced_by(instruction)) {
        if (!violation) violation = check_dereference(origins, pointer);
      }
      if (violation) findings.push_back({&instruction, *violation});
    }
  }
  return findings;
}

}  // namespace kiln::frontend
