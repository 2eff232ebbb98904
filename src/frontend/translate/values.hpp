#pragma once

#include <llvm/IR/DataLayout.h>

#include "frontend/translate/integers.hpp"

namespace kiln::frontend {

/// Moves values of any LLVM type between their parts, their bits and memory.
class ValueBuilder {
 public:
  ValueBuilder(ir::Builder& build, const llvm::DataLayout& data)
      : build_(build), integers_(build), data_(data) {}

  Integer to_bits(llvm::Type* type, const ir::Values& parts);
  ir::Values from_bits(llvm::Type* type, const Integer& bits);

  ir::Values load(llvm::Type* type, ir::Value pointer, ir::Attributes attributes);
  void store(llvm::Type* type, ir::Value pointer, const ir::Values& parts,
             ir::Attributes attributes);

 private:
  bool is_short_pointer(llvm::Type* type) const;

  /// Whether memory holds it as a run of bits that no IR type matches.
  bool is_bit_string(llvm::Type* type) const;

  /// Calls `visit(offset, bytes, attributes)` for each access that an integer in memory takes.
  void for_each_piece(llvm::Type* type, ir::Attributes attributes, auto visit) const;

  ir::Builder& build_;
  IntegerBuilder integers_;
  const llvm::DataLayout& data_;
};

}  // namespace kiln::frontend
