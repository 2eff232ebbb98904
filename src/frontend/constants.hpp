#pragma once

#include <map>

#include "frontend/extract/extractor.hpp"
#include "ir/module.hpp"

namespace kiln::frontend {

/// Decides which globals of a program are constants, and works out their values. An initialiser
/// that runs at start-up is compiled like a kernel, and interpreted.
class Constants {
 public:
  Constants(Program& program, const ir::Module& builtins)
      : program_(program), builtins_(builtins) {}

  GlobalContents operator()(llvm::GlobalVariable& global);

 private:
  GlobalContents decide(llvm::GlobalVariable& global);
  llvm::Constant* evaluate(llvm::GlobalVariable& global,
                           llvm::ArrayRef<const llvm::BasicBlock*> initialiser);

  Program& program_;
  const ir::Module& builtins_;
  std::map<const llvm::GlobalVariable*, GlobalContents> known_;
};

}  // namespace kiln::frontend
