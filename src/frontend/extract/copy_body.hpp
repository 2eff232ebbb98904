#pragma once

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Function.h>

namespace kiln::frontend {

/// Copies functions into one module, keeping nothing that depends on how the host code was built.
/// Of the debug information, only names, files and lines remain.
class BodyCopier {
 public:
  explicit BodyCopier(llvm::Module& module);

  /// The copy still refers to the globals of the original's module. With `only`, it holds just
  /// those blocks, starts at the first, and returns where they branch to any other.
  void copy(const llvm::Function& original, llvm::Function& copy,
            llvm::ArrayRef<const llvm::BasicBlock*> only = {});

  void finish() { debug_.finalize(); }

 private:
  llvm::DISubprogram* describe(const llvm::Function& original);

  llvm::DIBuilder debug_;
};

}  // namespace kiln::frontend
