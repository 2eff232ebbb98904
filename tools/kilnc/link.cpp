#include <llvm/ADT/STLExtras.h>

#include <iostream>

#include "builtins/link.hpp"
#include "frontend/compiler.hpp"
#include "kilnc/cache.hpp"
#include "kilnc/link_inputs.hpp"
#include "kilnc/steps.hpp"
#include "kilnc/system.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

using llvm::append_range;

/// On the debug back end these must end the kernel, not the process.
constexpr std::string_view wrap_ways_to_abort =
    "-Wl,--wrap=abort,--wrap=__assert_fail,--wrap=_ZSt21__glibcxx_assert_failPKciS0_S0_";

std::string kernel_table(const LinkInputs& inputs) {
  std::string key = "table " + library_directory().string();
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
    return encode(KernelTable{library_directory(), std::move(compiled.kernels)});
  });
}

/// An object that defines `kiln_embedded_kernels`. The user's compiler makes it, so it suits the
/// link.
std::string table_object(const CommandLine& command, const std::string& table,
                         const ScratchDirectory& scratch) {
  Words words = command.options([](std::string_view name) {
    return name.starts_with("--target") || name == "-target" || name.starts_with("-fcf-protection");
  });
  words.insert(words.begin(), command.compiler);
  const std::string object = scratch.file("kiln_kernels.o");
  write_file(object, cached("object " + join(words, " ") + table, [&] {
               const std::string source = scratch.file("kiln_kernels.cpp");
               write_file(source, format(R"(extern "C" [[gnu::visibility("hidden")]] )"
                                         "const char kiln_embedded_kernels[] = {};\n",
                                         string_literal(table)));
               append_range(words, Words{"-c", "-w", "-fPIC", source, "-o", object});
               run(words);
               return read_file(object).value_or("");
             }));
  return object;
}

}  // namespace

void link(const CommandLine& command) {
  const ScratchDirectory scratch;
  std::vector<Argument> arguments = command.arguments;
  for (const auto& [index, argument] : llvm::enumerate(arguments)) {
    if (argument.kind == Argument::Kind::option || argument.kind == Argument::Kind::linker_input) {
      continue;
    }
    const std::string object = scratch.file(format("{}.o", index));
    compile(command, argument, object);
    argument = {Argument::Kind::linker_input, {object}, ""};
  }

  const LinkInputs inputs = find_link_inputs(arguments);
  Words words{command.compiler, "-Qunused-arguments"};
  for (const Argument& argument : arguments) append_range(words, argument.words);
  words.push_back(table_object(command, kernel_table(inputs), scratch));
  if (!inputs.launchers.empty()) words.emplace_back(wrap_ways_to_abort);
  append_range(words, Words{library_directory() / "libkiln.a", "-pthread", "-ldl"});
  if (!command.output.empty()) append_range(words, Words{"-o", command.output});
  run(words);
}

}  // namespace kiln::kilnc
