#pragma once

#include <llvm/ADT/SparseBitVector.h>
#include <llvm/IR/Instructions.h>

#include <deque>
#include <optional>
#include <vector>

#include "frontend/common/arguments.hpp"

namespace kiln::frontend {

/// Where a value's bits may have come from: one of these, or the address of an alloca or a global.
enum Origin : std::uint8_t {
  host_pointer,
  plain_data,  // Other bytes that the host supplied.
  view_handle,
  // From here on, each is the address of memory that a kernel can use.
  mirror_memory,  // As the host knows it.
  argument_memory,
  buffer_memory,
  heap_memory,
  first_object,
};
using Origins = llvm::SparseBitVector<>;

inline bool has_address(const Origins& set) {
  return !set.empty() && set.find_last() >= mirror_memory;
}

/// A flow-insensitive points-to analysis, in which each object has one set for all its contents.
class OriginAnalysis {
 public:
  /// The first function is the entry.
  OriginAnalysis(const std::vector<llvm::Function*>& functions, const Arguments& arguments);

  Origins of(const llvm::Value* value);

  /// The alloca or global, if the origin is one.
  const llvm::Value* object(unsigned origin) const { return objects_[origin]; }

  /// Whether it is a function or a table of virtual functions, which nothing reads.
  bool is_symbol(unsigned origin) const;

 private:
  unsigned number(const llvm::Value* object);
  bool can_hold_pointer(llvm::Type* type) const;
  void flow(const llvm::Value* to, const Origins& from);
  Origins argument_bytes(const llvm::Value* pointer, std::optional<std::uint64_t> size) const;
  Origins read(const llvm::Value* pointer, std::optional<std::uint64_t> size);
  void write(const llvm::Value* pointer, const Origins& set);
  void visit(const llvm::Instruction& instruction);
  void visit_call(const llvm::CallInst& call);

  const Arguments& arguments_;
  const llvm::DataLayout& data_;
  const llvm::Value* entry_parameter_ = nullptr;
  llvm::DenseMap<const llvm::Value*, Origins> values_;  // A function stands for its result.
  llvm::DenseMap<const llvm::Value*, unsigned> numbers_;
  std::vector<const llvm::Value*> objects_;
  std::deque<Origins> contents_;
  bool changed_ = false;
};

/// The operands through which an instruction itself reads or writes.
llvm::SmallVector<const llvm::Use*> dereferenced_by(const llvm::Instruction& instruction);
llvm::SmallVector<const llvm::Use*> written_by(const llvm::Instruction& instruction);

}  // namespace kiln::frontend
