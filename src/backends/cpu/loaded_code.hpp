// A kernel's machine code in this process, from either of the two compilers.
#pragma once

#include <memory>
#include <string>

#include "backends/cpu/module/abi.hpp"
#include "targets/cpu/pipeline.hpp"
#include "targets/cpu/printer.hpp"

namespace kiln::cpu {

struct LoadedCode {
  RowFunction* run_row;
  std::shared_ptr<void> owner;
  std::string object{};  ///< What LLVM made, for the disk cache.
};

/// `object` is empty, or what an earlier call gave for this code.
LoadedCode load_with_module(const KilnCpuModule& compiler, const Code& code, std::string object);

LoadedCode load_directly(const Code& code);

}  // namespace kiln::cpu
