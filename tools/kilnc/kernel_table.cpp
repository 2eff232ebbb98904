#include "kilnc/kernel_table.hpp"

#include <iostream>

#include "builtins/link.hpp"
#include "frontend/compiler.hpp"
#include "kilnc/cache.hpp"
#include "kilnc/platform.hpp"
#include "kilnc/system.hpp"
#include "support/archive.hpp"
#include "support/files.hpp"
#include "support/native/digest.hpp"

namespace kiln::kilnc {

LinkedKernels link_kernels(const LinkInputs& inputs, const std::string& modules) {
  std::string key = "table " + modules;
  frontend::Sources sources = inputs.sources;
  std::string library;
  if (!inputs.launchers.empty()) {
    sources.library = library =
        read_file(link_part("kernel_library.bc", inputs.is_wasm)).value_or("");
    for (const frontend::Unit& unit : sources.units) key += digest(unit.bitcode);
    key += digest(library) + std::to_string(sources.definitions.size());
  }

  const std::string bytes = cached(key, [&] {
    frontend::CompiledKernels compiled =
        frontend::compile_kernels(sources, inputs.launchers, builtins::library(), cached);
    if (!compiled.errors.empty()) {
      std::cerr << compiled.errors;
      throw StepFailed{1};
    }
    return archived(LinkedKernels{encode(KernelTable{modules, std::move(compiled.kernels)}),
                                  std::move(compiled.host_symbols)});
  });
  LinkedKernels kernels;
  Archive{bytes}(kernels);
  return kernels;
}

}  // namespace kiln::kilnc
