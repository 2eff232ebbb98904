// The front end: from the bitcode of a program to kiln IR. Its users need none of LLVM's headers.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "frontend/extract/unit.hpp"
#include "image/kernel_image.hpp"
#include "ir/module.hpp"

namespace kiln::frontend {

/// Returns what `compile` gives, or what it gave before for the same fingerprint: a text that holds
/// everything the result depends on, apart from kiln itself.
using Cache = std::function<std::string(const std::string& fingerprint,
                                        const std::function<std::string()>& compile)>;

struct CompiledKernels {
  std::vector<KernelImage> kernels;
  std::vector<HostSymbol> host_symbols;  ///< Each kernel's, from its `first_symbol` on.
  std::string errors;                    ///< The message for each kernel that breaks a rule.
};

/// Compiles the kernels that the given units launch.
CompiledKernels compile_kernels(const Sources& sources, const std::vector<std::size_t>& launchers,
                                const ir::Module& builtins, const Cache& cache);

/// Compiles each function whose name starts with `prefix`, and names it by the rest.
ir::Module compile_library(std::vector<Unit> units, std::string_view prefix);

}  // namespace kiln::frontend
