#include "kilnc/kernel_table.hpp"

#include <iostream>

#include "builtins/link.hpp"
#include "builtins/subset.hpp"
#include "frontend/compiler.hpp"
#include "ir/binary.hpp"
#include "kilnc/cache.hpp"
#include "kilnc/platforms/library.hpp"
#include "kilnc/system.hpp"
#include "support/archive.hpp"
#include "support/digest.hpp"
#include "support/files.hpp"

namespace kiln::kilnc {

std::string builtins_for(const std::vector<KernelImage>& kernels) {
  std::vector<ir::Module> variants;
  for (const KernelImage& kernel : kernels) {
    variants.push_back(ir::decode(kernel.ir));
    variants.push_back(ir::decode(kernel.checked_ir));
  }
  return ir::encode(builtins::subset_for(variants, builtins::library()));
}

LinkedKernels link_kernels(const LinkInputs& inputs, const Library& library) {
  const std::string modules = library.module_directory();
  std::string key = "table " + modules;
  frontend::Sources sources = inputs.sources;
  std::string bitcode;
  if (!inputs.launchers.empty()) {
    sources.library = bitcode = read_file(library.part("kernel_library.bc")).value_or("");
    for (const frontend::Unit& unit : sources.units) key += digest(unit.bitcode);
    key += digest(bitcode) + std::to_string(sources.definitions.size());
  }

  const std::string bytes = cached(key, [&] {
    frontend::CompiledKernels compiled =
        frontend::compile_kernels(sources, inputs.launchers, builtins::library(), cached);
    if (!compiled.errors.empty()) {
      std::cerr << compiled.errors;
      throw StepFailed{1};
    }
    KernelTable table{modules, std::move(compiled.kernels)};
    if (library.name == "browser") table.builtins = builtins_for(table.kernels);
    return archived(LinkedKernels{encode(table), std::move(compiled.host_symbols)});
  });
  LinkedKernels kernels;
  Archive{bytes}(kernels);
  return kernels;
}

}  // namespace kiln::kilnc
