#include <llvm/ADT/STLExtras.h>

#include "kilnc/cache.hpp"
#include "kilnc/host_symbols.hpp"
#include "kilnc/kernel_table.hpp"
#include "kilnc/link_inputs.hpp"
#include "kilnc/own_objects.hpp"
#include "kilnc/page_compilers.hpp"
#include "kilnc/steps.hpp"
#include "kilnc/system.hpp"
#include "kilnc/webkit_catches.hpp"
#include "support/digest.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

using llvm::append_range;

/// C++ that defines `kiln_embedded_kernels` and their symbols.
std::string table_source(const LinkedKernels& kernels) {
  return symbols_source(kernels.host_symbols) +
         format(R"(extern "C" [[gnu::visibility("hidden")]] )"
                "const char kiln_embedded_kernels[] = {};\n",
                string_literal(kernels.table));
}

std::string table_object(const ObjectMaker& maker, const LinkedKernels& kernels,
                         const ScratchDirectory& scratch) {
  const std::string key =
      "object " + join(maker.command(), " ") + symbols_source(kernels.host_symbols) + kernels.table;
  const std::string object = scratch.file("kiln_kernels.o");
  write_file(object,
             cached(key, [&] { return maker.compile("kiln_kernels.cpp", table_source(kernels)); }));
  return object;
}

}  // namespace

void link(const CommandLine& command, const Platform& platform) {
  const ScratchDirectory scratch;
  std::vector<Argument> arguments = compile_sources(command, platform, scratch);
  const LinkInputs inputs = find_link_inputs(arguments, platform.system_directories);
  const LinkedKernels kernels = link_kernels(inputs, platform.library);
  const ObjectMaker maker(command, platform, scratch);
  expose_local_symbols(kernels.host_symbols, inputs, arguments, maker, scratch);
  Words words{command.linker};
  append_range(words, platform.link_options);
  if (inputs.has_clangs_openmp) append_range(words, platform.openmp_libraries);
  for (const Argument& argument : arguments) append_range(words, argument.words);
  words.push_back(table_object(maker, kernels, scratch));
  if (inputs.has_mirror)
    append_range(words, mirror_allocator(command, platform, inputs.has_own_operator_new));
  if (!platform.ways_to_abort.empty() && !inputs.launchers.empty())
    words.push_back(wrapping(platform.ways_to_abort));
  if (inputs.lacks_mpi) append_range(words, mpi_libraries(platform));
  append_range(words, platform.libraries);
  if (!command.output.empty()) append_range(words, Words{"-o", command.output});
  if (platform.is_browser) append_range(words, embedded_compilers(command, scratch));
  run(words);
  if (!platform.is_browser) return;
  fix_catches_for_webkit(command);
  copy_compilers(command);
}

void link_partially(const CommandLine& command, const Platform& platform) {
  const ScratchDirectory scratch;
  Words words{command.linker};
  append_range(words, spell(compile_sources(command, platform, scratch)));
  if (!command.output.empty()) append_range(words, Words{"-o", command.output});
  run(words);
}

}  // namespace kiln::kilnc
