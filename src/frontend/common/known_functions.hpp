// The functions that a kernel may call although they have no source, and those that it never may.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <array>
#include <optional>
#include <string>

#include "ir/module.hpp"

namespace kiln::frontend {

/// Whether the front end knows what a call means, whatever source the program has for it: it is in
/// <kiln/detail/intrinsics.hpp>, prints, or is a builtin that kiln's own headers call.
bool is_intrinsic(llvm::StringRef symbol, const ir::Module& builtins);

/// The operation that a call stands for, if it is just one. Builtins reach any as `kiln_op_NAME`.
std::optional<ir::Op> op_called(llvm::StringRef symbol);

/// Whether it only has a meaning in a launch over groups.
bool needs_group(llvm::StringRef symbol);

bool prints(llvm::StringRef symbol);

/// Whether it allocates or frees.
bool uses_heap(llvm::StringRef symbol);

/// What kernel_library/heap.hpp defines, each with this prefix. It has all of C's, and then one.
inline constexpr llvm::StringLiteral heap_prefix = "kiln_heap_";
inline constexpr std::array<llvm::StringLiteral, 8> heap_functions{
    "malloc",         "calloc", "realloc", "aligned_alloc",
    "posix_memalign", "strdup", "free",    "free_without_heap"};

/// Gives the host's address of an object in a mirror, as a pointer that a kernel may follow.
inline constexpr llvm::StringLiteral mirror_address_function = "kiln_mirror_address";
/// For kernel_library: whether a pointer is into a mirror, and whether the kernel may change what
/// the pointers in one point to.
inline constexpr llvm::StringLiteral is_mirrored_function = "kiln_is_mirrored";
inline constexpr llvm::StringLiteral relinks_mirror_function = "kiln_relinks_mirror";

/// Tells the optimiser what the module's intrinsics and builtins do.
void describe_known_functions(llvm::Module& module, const ir::Module& builtins);

/// Calls a builtin by its C name.
llvm::Value* call_builtin(llvm::IRBuilder<>& build, const std::string& name, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> arguments);

}  // namespace kiln::frontend
