#pragma once

#include <llvm/Transforms/Utils/ValueMapper.h>

#include <deque>
#include <functional>
#include <memory>

#include "frontend/extract/copy_body.hpp"
#include "frontend/extract/program.hpp"
#include "ir/module.hpp"

namespace kiln::frontend {

/// What a kernel may know of a global variable.
struct GlobalContents {
  llvm::Constant* value = nullptr;
  std::string problem{};  ///< Without a value: why not, as words to follow "which".
  bool writable = false;
};

/// Builds a module that stands alone: some functions of a program, and all that they refer to.
class Extractor final : private llvm::ValueMaterializer {
 public:
  using ContentsOf = std::function<GlobalContents(llvm::GlobalVariable&)>;

  /// The module is for the target of `like`.
  Extractor(Program& program, const ir::Module& builtins, const llvm::Module& like,
            ContentsOf contents_of);

  /// Adds a function that keeps external linkage, under a name of the caller's choice.
  llvm::Function& add_root(llvm::Function& function, const std::string& name);

  /// Adds some blocks of a function, as a function with no parameters.
  llvm::Function& add_root(llvm::ArrayRef<const llvm::BasicBlock*> blocks, const std::string& name);

  llvm::GlobalValue& import(llvm::GlobalValue& reference);

  std::unique_ptr<llvm::Module> finish();

 private:
  llvm::Value* materialize(llvm::Value* value) override;
  llvm::Function* import_function(llvm::Function& original);
  llvm::GlobalVariable* import_variable(llvm::GlobalVariable& original);
  void adopt(llvm::Function& copy);
  llvm::Constant* map(llvm::Constant* constant);

  Program& program_;
  const ir::Module& builtins_;
  ContentsOf contents_of_;
  std::unique_ptr<llvm::Module> module_;
  BodyCopier copier_;
  llvm::ValueToValueMapTy mapped_;
  llvm::DenseMap<const llvm::GlobalObject*, llvm::GlobalValue*> imported_;
  std::map<std::string, llvm::GlobalValue*, std::less<>> imported_by_symbol_;
  std::deque<std::function<void()>> pending_;
};

}  // namespace kiln::frontend
