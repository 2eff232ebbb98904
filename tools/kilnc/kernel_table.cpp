#include "kilnc/kernel_table.hpp"

#include <iostream>

#include "builtins/link.hpp"
#include "frontend/compiler.hpp"
#include "kilnc/cache.hpp"
#include "kilnc/system.hpp"
#include "support/native/digest.hpp"

namespace kiln::kilnc {

std::string kernel_table(const LinkInputs& inputs, const std::string& modules) {
  std::string key = "table " + modules;
  if (!inputs.launchers.empty()) {
    for (const frontend::Unit& unit : inputs.sources.units) key += digest(unit.bitcode);
    key += std::to_string(inputs.sources.definitions.size());
  }
  return cached(key, [&] {
    frontend::CompiledKernels compiled =
        frontend::compile_kernels(inputs.sources, inputs.launchers, builtins::library(), cached);
    if (!compiled.errors.empty()) {
      std::cerr << compiled.errors;
      throw StepFailed{1};
    }
    return encode(KernelTable{modules, std::move(compiled.kernels)});
  });
}

}  // namespace kiln::kilnc
