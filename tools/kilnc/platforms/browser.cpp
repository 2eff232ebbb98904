#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include <algorithm>

#include "kilnc/platforms/closure_options.hpp"
#include "kilnc/platforms/compilers.hpp"
#include "kilnc/platforms/emscripten_options.hpp"
#include "kilnc/platforms/platform.hpp"

namespace kiln::kilnc {
namespace {

namespace fs = std::filesystem;

Words libraries_beside(const fs::path& archive) {
  Words words{archive};
  for (const fs::directory_entry& entry : fs::directory_iterator(archive.parent_path())) {
    const fs::path& file = entry.path();
    if (file.extension() == ".js") words.push_back("--js-library=" + file.string());
  }
  std::ranges::sort(words);  // The same bytes must come out, whatever order the folder has.
  return words;
}

}  // namespace

Platform find_browser(const CommandLine& command) {
  check_emscripten_options(command);
  // It would repeat its doubts about the versions of its own tools.
  const auto print = [&](const char* option) {
    return ask(command.compiler, {option, "-Wno-version-check"});
  };
  checked_clang_version(command.compiler,
                        llvm::sys::path::filename(print("-print-resource-dir")).str(),
                        "kiln is tested with Emscripten 4.0.9.");

  const Library library;
  Platform platform{library, true, read_options(library.part("compile.rsp"))};
  // A command that compiles and links gives each step the options of both.
  platform.compile_options.emplace_back("-Wno-unused-command-line-argument");
  if (command.action != CommandLine::Action::link || command.is_module) return platform;
  platform.link_options = read_options(library.part("link.rsp"));
  // A module with no JavaScript, as the npm package has, cannot be told how to end.
  if (command.output.ends_with(".wasm")) std::erase(platform.link_options, "-sEXIT_RUNTIME");
  platform.libraries = libraries_beside(library.archive());
  llvm::append_range(platform.link_options, closure_options(command, library.part("")));
  const std::string directories = print("-print-search-dirs");
  platform.system_directories = {llvm::StringRef(directories).split("libraries: =").second.str()};
  return platform;
}

}  // namespace kiln::kilnc
