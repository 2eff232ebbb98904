#pragma once

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <map>
#include <memory>
#include <vector>

#include "frontend/extract/unit.hpp"

namespace kiln::frontend {

/// Reads the units of a program as they are needed, function by function.
class Program {
 public:
  /// Unless it `reads_types`, the debug information of a class has only its name.
  explicit Program(const Sources& sources, bool reads_types = false);

  llvm::LLVMContext& context() { return context_; }
  std::size_t unit_count() const { return sources_.units.size(); }
  llvm::Module& unit(std::size_t index);

  /// The function or variable that a reference stands for once the program is linked, with its body
  /// read. It is a declaration if no unit has the source.
  llvm::GlobalObject& resolve(llvm::GlobalValue& reference);

  /// Null if kernel_library has no such function.
  llvm::Function* from_library(llvm::StringRef symbol);

  /// The index of a unit that has been read. The library comes after the last.
  std::size_t index_of(const llvm::Module& unit) const;

  /// Reads the body of one function, or of all in a unit.
  static void read(llvm::GlobalValue& function);
  static void read_all(llvm::Module& unit);
  /// Until this or a function has been read, its variables have none.
  static void read_metadata(llvm::Module& unit);

  /// The name that Clang gave a type. Types lose theirs on reading, because the numbers in them
  /// depend on unrelated code, and would give an unchanged kernel a new fingerprint.
  std::string_view name_of(const llvm::StructType& type) const;

 private:
  const Sources& sources_;
  bool reads_types_;
  llvm::LLVMContext context_;
  std::vector<std::unique_ptr<llvm::Module>> modules_;
  std::map<const llvm::StructType*, std::string> type_names_;
};

}  // namespace kiln::frontend
