#pragma once

#include <llvm/Transforms/Utils/ValueMapper.h>

#include <deque>
#include <functional>
#include <memory>

#include "frontend/extract/copy_body.hpp"
#include "frontend/extract/host_targets.hpp"
#include "frontend/extract/program.hpp"
#include "ir/module.hpp"

namespace kiln::frontend {

/// What a kernel may know of a global variable.
struct GlobalContents {
  llvm::Constant* value = nullptr;
  std::string problem{};  ///< Without a value: why not, as words to follow "which".
  bool writable = false;
  bool is_for_thread = false;  ///< Then it is writable, and each thread starts with the value.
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

  /// Has it also take what pointers from the host may lead to. See host_targets.hpp.
  void add_host_targets() { host_targets_.emplace(program_); }

  std::unique_ptr<llvm::Module> finish();

  /// Once it has finished: the original of each symbol, by its number.
  const std::vector<llvm::GlobalObject*>& symbols() const { return symbols_; }

 private:
  llvm::Value* materialize(llvm::Value* value) override;
  llvm::Function* import_function(llvm::Function& original);
  llvm::GlobalVariable* import_variable(llvm::GlobalVariable& original);
  llvm::GlobalObject& original_of(llvm::GlobalValue& reference);
  llvm::GlobalValue*& copy_of(const llvm::GlobalObject& original);
  void adopt(llvm::Function& copy);
  void keep_allocator();
  void keep_host_targets();
  llvm::GlobalVariable* outline_of(llvm::GlobalVariable& vtable);
  void keep(llvm::StringRef name, llvm::ArrayRef<llvm::Constant*> symbols);
  void number_symbols();
  void work_off();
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
  llvm::DenseMap<const llvm::GlobalValue*, llvm::GlobalObject*> originals_;
  std::optional<HostTargets> host_targets_;
  std::vector<llvm::GlobalObject*> symbols_;
};

}  // namespace kiln::frontend
