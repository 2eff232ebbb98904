// Reads the kiln::detail::KernelRecord that the headers leave in a unit for each kernel.
#pragma once

#include <vector>

#include "frontend/common/arguments.hpp"
#include "frontend/extract/program.hpp"
#include "image/kernel_image.hpp"

namespace kiln::frontend {

struct FoundKernel {
  KernelImage image;  ///< Without its IR.
  llvm::Function* entry;
  Arguments arguments;
  llvm::Function* users_function = nullptr;
  llvm::Function* layout_probe = nullptr;

  /// Whether the same function has a record for a launch over Groups too. The headers make both
  /// where they cannot tell an index from a first argument.
  bool has_twin = false;
  std::vector<HostSymbol> host_symbols{};
};

FoundKernel read_record(Program& program, llvm::GlobalVariable& record);

std::vector<FoundKernel> find_kernels(Program& program, std::size_t unit);

}  // namespace kiln::frontend
