#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <iostream>
#include <stdexcept>

#include "kilnc/cooperating_functions.hpp"
#include "kilnc/objects/object_file.hpp"
#include "kilnc/steps.hpp"
#include "kilnc/system.hpp"
#include "support/digest.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

using llvm::append_range;

/// Even clang++ takes its standard input for C.
bool is_c(const Argument& input) {
  return input.kind != Argument::Kind::option &&
         (input.language.empty() ? input.name().ends_with(".c") || input.name() == "-"
                                 : input.language == "c" || input.language == "c-header");
}

/// The option that asks for a C++ before C++20, or nothing.
std::string older_standard(const CommandLine& command) {
  const Words standards =
      command.options([](std::string_view name) { return name.starts_with("-std="); });
  const llvm::StringRef last = standards.empty() ? llvm::StringRef() : standards.back();
  return last.contains("++") && !last.contains("++2") ? last.str() : "";
}

/// A file in such a C++ can have helpers for kernels. But kiln's headers would give pages of
/// errors.
void run_in_older_standard(const Words& words, const std::string& file, const std::string& option) {
  const ScratchDirectory scratch;
  const auto messages = [&] { return read_file(scratch.file("messages")).value_or(""); };
  try {
    run(words, {}, scratch.file("messages"));
    std::cerr << messages();
  } catch (const StepFailed&) {
    if (llvm::StringRef(messages()).contains("include/kiln/")) {
      throw std::runtime_error(format(
          "{} is compiled with {}, and includes kiln's headers, which need C++20. Use -std=c++20",
          file, option));
    }
    std::cerr << messages();
    throw;
  }
}

/// Clang takes a precompiled header for any `-include` that has one beside it.
bool may_use_precompiled_header(const CommandLine& command) {
  return llvm::any_of(command.arguments, [](const Argument& each) {
    return each.kind == Argument::Kind::option &&
           (each.name().starts_with("-include") || each.words.back() == "-include-pch");
  });
}

/// Those of the command's that are for Clang.
std::vector<Argument> known_to_clang(std::vector<Argument> arguments, const Platform& platform) {
  std::erase_if(arguments, [&](const Argument& each) {
    return llvm::is_contained(platform.unknown_to_clang, each.name());
  });
  return arguments;
}

/// The compiler, and what every step needs to read kiln's headers.
Words start_of(const CommandLine& command, const Platform& platform) {
  Words words = command.launchers;
  words.push_back(command.compiler);
  append_range(words, platform.compile_options);
  // Naming a standard folder again would break the standard library's #include_next.
  if (include_directory() != "/usr/include")
    append_range(words, Words{"-isystem", include_directory()});
  if (llvm::none_of(command.arguments, is_c) && command.compiler.find("++") != std::string::npos) {
    words.emplace_back("-std=c++20");  // The user's own -std comes later, and wins.
  }
  return words;
}

/// Differs between the units of any one program, and is the same each time a unit is built.
std::string unit_name(const CommandLine& command, const Argument& input,
                      const std::string& object) {
  const auto file_name = [](const std::filesystem::path& path) { return path.filename().string(); };
  const Words macros =
      command.options([](std::string_view name) { return name.starts_with("-D"); });
  const std::string text =
      std::filesystem::is_regular_file(input.name()) ? read_file(input.name()).value_or("") : "";
  return digest(format("{} {} {} {}", file_name(input.name()), file_name(object), join(macros, " "),
                       text))
      .substr(0, 16);
}

}  // namespace

void compile(const CommandLine& command, const Platform& platform, const Argument& input,
             const std::string& object) {
  CommandLine alone = command;
  alone.arguments = known_to_clang(command.arguments, platform);
  std::erase_if(alone.arguments,
                [](const Argument& each) { return each.kind != Argument::Kind::option; });
  alone.arguments.push_back(input);
  Words words = start_of(alone, platform);
  const std::string older = older_standard(command);
  if (input.kind == Argument::Kind::source) {
    // Asking for remarks makes Clang keep line numbers, without adding debug information.
    append_range(words, Words{"-Xclang", "-fembed-bitcode=all", "-Rpass=^kiln$"});
    // A module's name for its unit would become that of all its importers.
    if (!input.is_interface())
      words.push_back(format("-DKILN_DETAIL_UNIT=\"{}\"", unit_name(command, input, object)));
    // At -O1 Clang would mark every loop as `#pragma nounroll` does, and kernels would obey.
    words.emplace_back("-funroll-loops");
    // The bitcode then has the class of each virtual call. Only a linker with -flto would act on
    // it.
    if (command.options([](std::string_view name) { return name.starts_with("-flto"); }).empty()) {
      append_range(words, Words{"-Xclang", "-fwhole-program-vtables", "-Xclang", "-flto-unit"});
    }
  }
  append_range(words, alone.options([](std::string_view name) {
    return name != "-c" && !name.starts_with("--js-library");
  }));
  if (input.kind == Argument::Kind::source && !is_c(input) && older.empty() &&
      may_use_precompiled_header(command)) {
    append_range(words, Words{"-include", include_directory() / "kiln/detail/unit_name.hpp"});
  }
  // A module's description is read from the debug information.
  if (command.is_module) append_range(words, Words{"-g", "-fstandalone-debug"});
  if (command.linker != command.compiler) words.emplace_back("-fno-lto");  // Each has its own form.
  append_range(words, Words{"-c", "-o", object});
  append_range(words, spell({input}));
  older.empty() ? run(words) : run_in_older_standard(words, input.name(), older);
  if (!std::filesystem::is_regular_file(object)) return;
  hide_bitcode(object);

  if (platform.is_browser || command.is_module) return;  // The rest is for the debug back end.
  if (!std::filesystem::is_regular_file(input.name())) return;  // A pipe is read only once.
  if (const Words options = options_to_keep_calls_in_place(object); !options.empty()) {
    append_range(words, options);
    words.emplace_back("-w");  // The warnings have been given.
    run(words);
    hide_bitcode(object);
  }
}

std::vector<Argument> compile_sources(const CommandLine& command, const Platform& platform,
                                      const ScratchDirectory& scratch) {
  std::vector<Argument> arguments = command.arguments;
  for (const auto& [index, argument] : llvm::enumerate(arguments)) {
    if (argument.kind == Argument::Kind::option || argument.kind == Argument::Kind::linker_input) {
      continue;
    }
    const std::string object = scratch.file(format("{}.o", index));
    compile(command, platform, argument, object);
    argument = {Argument::Kind::linker_input, {object}, ""};
  }
  return arguments;
}

void compile_all(const CommandLine& command, const Platform& platform) {
  std::vector<Argument> inputs = command.arguments;
  std::erase_if(inputs, [](const Argument& each) {
    return each.kind == Argument::Kind::option || each.kind == Argument::Kind::linker_input;
  });
  if (inputs.size() > 1 && !command.output.empty())
    return pass_on(command, platform);  // For Clang to refuse.
  for (const Argument& input : inputs) {
    const std::string object = command.output.empty()
                                   ? std::filesystem::path(input.name()).stem().string() + ".o"
                                   : command.output;
    compile(command, platform, input, object);
  }
}

void pass_on(const CommandLine& command, const Platform& platform) {
  Words words = start_of(command, platform);
  append_range(words, spell(known_to_clang(command.arguments, platform)));
  if (!command.output.empty()) append_range(words, Words{"-o", command.output});
  run(words);
}

}  // namespace kiln::kilnc
