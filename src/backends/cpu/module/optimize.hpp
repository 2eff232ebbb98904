#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace kiln::cpu {

/// Runs LLVM's -O3 pipeline, with its vectorisers. It has a file to itself because the pass
/// builder's header is slow to compile.
void optimize(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace kiln::cpu
