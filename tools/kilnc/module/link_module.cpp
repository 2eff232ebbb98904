#include <llvm/ADT/STLExtras.h>

#include <filesystem>
#include <iostream>
#include <stdexcept>

#include "frontend/common/diagnostics.hpp"
#include "frontend/exports/exports.hpp"
#include "kilnc/kernel_table.hpp"
#include "kilnc/module/javascript.hpp"
#include "kilnc/module/typescript.hpp"
#include "kilnc/steps.hpp"
#include "os/standard_floats.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "targets/webgpu/ready_made.hpp"

namespace kiln::kilnc {
namespace {

std::filesystem::path types_beside(std::filesystem::path script) {
  if (script.extension() == ".js") return script.replace_extension(".d.ts");
  if (script.extension() == ".mjs") return script.replace_extension(".d.mts");
  throw std::runtime_error(
      format("a module's name must end in .js or .mjs, as in `-o kernels.js`, and this is '{}'",
             script.string()));
}

frontend::Exports exports_of(const LinkInputs& inputs, const Library& library) try {
  const KernelTable all = decode_table(link_kernels(inputs, library).table);
  return frontend::find_exports(inputs.sources, inputs.launchers, all.kernels);
} catch (const frontend::RuleError& error) {
  std::cerr << error.what();
  throw StepFailed{1};
}

KernelTable table_of(const frontend::Exports& exports) {
  const os::StandardFloats floats;
  KernelTable table{"", exports.kernels, builtins_for(exports.kernels)};
  for (const auto& [image, kernel] : llvm::zip(exports.kernels, exports.description.kernels)) {
    if (kernel.rank == 0) continue;
    llvm::append_range(table.ready_made,
                       webgpu::ready_made_for(image, kernel.rank, table.builtins));
  }
  return table;
}

}  // namespace

void link_module(const CommandLine& command, const Platform& platform) {
  const std::filesystem::path types = types_beside(command.output);
  const ScratchDirectory scratch;
  const LinkInputs inputs =
      find_link_inputs(compile_sources(command, platform, scratch), platform.system_directories);
  const frontend::Exports exports = exports_of(inputs, platform.library);
  if (exports.kernels.empty()) {
    throw std::runtime_error(
        "the module has no kernels. Include <kiln/export.hpp>, and name them after their "
        "definitions, as in `KILN_EXPORT(blur, sharpen);`");
  }
  // The script comes last, since a build takes it as the sign that both are up to date.
  write_file(types, typescript_for(exports.description));
  write_file(command.output, javascript_for(exports.description, encode(table_of(exports))));
}

}  // namespace kiln::kilnc
