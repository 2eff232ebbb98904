// Clang compiles a project's files with the options that were chosen for GCC, and GCC links them.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <stdexcept>

#include "kilnc/platforms/compilers.hpp"
#include "kilnc/platforms/platform.hpp"
#include "kilnc/system.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

namespace fs = std::filesystem;
using llvm::append_values;
using llvm::StringRef;

/// The kinds of option that each compiler has its own of, less those that name a file.
bool may_be_gccs_own(std::string_view name) {
  return (name.starts_with("-f") || name.starts_with("-m") || name.starts_with("-g") ||
          name.starts_with("-specs") || name.starts_with("-Wa,")) &&
         name != "-mllvm" && !name.starts_with("-fmodule-file") && !name.starts_with("-fdeps-");
}

/// With these, a file that Clang has compiled would not mean the same as those around it.
bool changes_meaning(StringRef option) {
  return llvm::any_of(
      std::initializer_list<StringRef>{"-fabi-version", "-fcontracts", "-fexec-charset", "-fgnu-tm",
                                       "-fmodules-ts", "-fsingle-precision-constant",
                                       "-fsso-struct", "-fwide-exec-charset"},
      [&](StringRef start) { return option.starts_with(start); });
}

/// Asks about one option at a time only where Clang refuses them together.
Words unknown_options(const CommandLine& command, const Words& for_clang) {
  const auto is_refused = [&](Words options) {
    options.insert(options.begin(), for_clang.begin(), for_clang.end());
    return !complaints_of(command.compiler, options).empty();
  };
  Words options = command.options(may_be_gccs_own);
  if (!is_refused(options)) return {};
  std::erase_if(options, [&](const std::string& option) { return !is_refused({option}); });
  const std::string complaints = complaints_of(command.linker, options);
  if (!complaints.empty()) {
    throw std::runtime_error(format("neither {} nor {} takes these options. The second says: {}",
                                    command.compiler, command.linker, complaints));
  }
  return options;
}

/// Two run times would each start a thread for every core, and disagree on a thread's number. Only
/// LLVM's serves the code of both compilers, so the program gets that one. It is also found under
/// the name of GCC's, for the libraries that ask for that.
void share_openmp(const CommandLine& command, Platform& platform) {
  const fs::path folder = library_directory() / "kiln" / "openmp";
  const fs::path alias = folder / "libgomp.so.1";
  if (platform.library.is_native() && exists(alias)) {
    append_values(platform.compile_options, "-isystem", folder);
    platform.openmp_libraries = {"-Wl,--push-state,--no-as-needed", canonical(alias), "-lgomp",
                                 "-Wl,--pop-state", "-Wl,-rpath," + folder.string()};
  } else if (command.has("-fopenmp") && command.action != CommandLine::Action::other) {
    throw std::runtime_error(format(
        "-fopenmp needs LLVM's run time, and this kiln has none for {}. On Debian, install "
        "libomp-22-dev and build kiln again. Or keep OpenMP to files that kilnc does not compile",
        platform.library.name));
  }
}

}  // namespace

void stand_in_for_gcc(const CommandLine& command, int clang_version, Platform& platform) {
  for (const std::string& option : command.options(may_be_gccs_own)) {
    if (!changes_meaning(option)) continue;
    throw std::runtime_error(
        format("{} cannot be used in a target with kernels, since Clang compiles its files, and "
               "they would mean something else without it",
               option));
  }
  Words& options = platform.compile_options;
  append_values(options, "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument",
                "-Wno-ignored-gch");
  platform.unknown_to_clang = unknown_options(command, options);

  // The C++ library of the compiler that links, and the headers that only it has, as quadmath.h.
  const fs::path own = fs::path(ask(command.linker, {"-print-libgcc-file-name"})).parent_path();
  constexpr int first_clang_to_be_told = 16;
  if (clang_version >= first_clang_to_be_told && platform.library.name.starts_with("linux"))
    options.push_back("--gcc-install-dir=" + own.string());
  append_values(options, "-idirafter", own / "include");
  share_openmp(command, platform);
}

}  // namespace kiln::kilnc
