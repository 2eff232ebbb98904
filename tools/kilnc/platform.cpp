#include "kilnc/platform.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "kilnc/cache.hpp"
#include "kilnc/closure_options.hpp"
#include "kilnc/emscripten_options.hpp"
#include "kilnc/system.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

constexpr int oldest_clang = 14;

/// What the compiler prints for an option such as --version.
std::string ask(const std::string& compiler, const std::string& option) {
  return cached(format("{} of {} {}", option, compiler, stamp_of(find_program(compiler))), [&] {
    const ScratchDirectory scratch;
    // Emscripten would repeat its doubts about the versions of its own tools.
    run({compiler, option, "-Wno-version-check"}, scratch.file("answer"));
    return read_file(scratch.file("answer")).value_or("");
  });
}

void check_version(const std::string& compiler, StringRef text, const std::string& advice) {
  int version = 0;
  text.consumeInteger(10, version);
  if (version > LLVM_VERSION_MAJOR) {
    throw std::runtime_error(format("'{}' is Clang {}, which is newer than kilnc's LLVM {}. {}",
                                    compiler, version, LLVM_VERSION_MAJOR, advice));
  }
  if (version < oldest_clang) {
    throw std::runtime_error(format("'{}' is Clang {}, which is too old for kiln's headers. {}",
                                    compiler, version, advice));
  }
}

Platform desktop(const CommandLine& command, StringRef banner) {
  const std::string& compiler = command.compiler;
  const std::string advice = format(
      "Use Clang {0} to {1}: for example `kilnc clang++-{1} ...`, or to link with another "
      "compiler, "
      "`kilnc --clang=clang++-{1} g++ ...`.",
      oldest_clang, LLVM_VERSION_MAJOR);
  const StringRef version = banner.split("clang version ").second;
  if (version.empty()) {
    throw std::runtime_error(format(
        "'{}' is not Clang, and kiln reads kernels from Clang's bitcode. {}", compiler, advice));
  }
  check_version(compiler, version, advice);

  Words directories;
  if (const char* list = std::getenv("LIBRARY_PATH")) {
    for (const StringRef directory : llvm::split(list, ':')) directories.push_back(directory.str());
  }
  llvm::append_values(directories, "/usr/local/lib", "/usr/lib");
  Platform platform{.compile_options = {"-Qunused-arguments"},
                    .link_options = {},
                    .libraries = {library_directory() / "libkiln.a", "-pthread", "-ldl"},
                    .system_directories = directories};
  if (command.linker == compiler) {
    platform.link_options.emplace_back("-Qunused-arguments");
  } else {  // The options were chosen for the other compiler.
    llvm::append_values(platform.compile_options, "-Wno-unknown-warning-option",
                        "-Wno-ignored-optimization-argument");
  }
  return platform;
}

fs::path browser_part(const std::string& name) {
  const fs::path path = library_directory() / "kiln" / "browser" / name;
  if (exists(path)) return path;
  throw std::runtime_error(
      format("this kiln cannot build for the browser, since {} is missing. Build kiln with "
             "Emscripten too, and install that in the same place: docs/browser.md says how.",
             path.string()));
}

Words browser_libraries() {
  const fs::path archive = browser_part("libkiln.a");
  Words words{archive};
  for (const fs::directory_entry& entry : fs::directory_iterator(archive.parent_path())) {
    const fs::path& file = entry.path();
    if (file.extension() == ".js") words.push_back("--js-library=" + file.string());
  }
  std::ranges::sort(words);  // The same bytes must come out, whatever order the folder has.
  return words;
}

Platform browser(const CommandLine& command) {
  check_emscripten_options(command);
  const std::string resources = ask(command.compiler, "-print-resource-dir");
  check_version(command.compiler, llvm::sys::path::filename(StringRef(resources).trim()),
                "kiln is tested with Emscripten 4.0.9.");

  Platform platform{true, read_options(browser_part("compile.rsp")), {}, {}, {}};
  // A command that compiles and links gives each step the options of both.
  platform.compile_options.emplace_back("-Wno-unused-command-line-argument");
  if (command.action != CommandLine::Action::link || command.is_module) return platform;
  platform.link_options = read_options(browser_part("link.rsp"));
  // A module with no JavaScript, as the npm package has, cannot be told how to end.
  if (command.output.ends_with(".wasm")) std::erase(platform.link_options, "-sEXIT_RUNTIME");
  platform.libraries = browser_libraries();
  llvm::append_range(platform.link_options, closure_options(command, browser_part("")));
  const std::string directories = ask(command.compiler, "-print-search-dirs");
  platform.system_directories = {StringRef(directories).split("libraries: =").second.trim().str()};
  return platform;
}

}  // namespace

Platform find_platform(const CommandLine& command) {
  const std::string banner = ask(command.compiler, "--version");
  return banner.starts_with("emcc ") ? browser(command) : desktop(command, banner);
}

std::string link_part(const std::string& name, bool is_browser) {
  if (is_browser) return browser_part(name);
  const fs::path path = library_directory() / "kiln" / name;
  if (exists(path)) return path;
  throw std::runtime_error(format("{} is missing. Install kiln again.", path.string()));
}

Words mirror_allocator(const CommandLine& command, const Platform& platform,
                       bool has_own_operator_new) {
  Words words{link_part("mirror_malloc.o", platform.is_browser),
              "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,"
              "--wrap=posix_memalign,--wrap=strdup,--wrap=free"};
  // These sanitizers have operators that nothing may replace.
  const Words sanitizers = command.options([](std::string_view name) {
    return name.starts_with("-fsanitize=") &&
           (StringRef(name).contains("thread") || StringRef(name).contains("memory"));
  });
  if (!has_own_operator_new && sanitizers.empty())
    words.push_back(link_part("mirror_new.o", platform.is_browser));
  return words;
}

Words mpi_libraries(const Platform& platform) {
  if (platform.is_browser) throw std::runtime_error("a page cannot use kiln::mpi");
  const fs::path archive = library_directory() / "libkiln_mpi.a";
  if (!exists(archive)) {
    throw std::runtime_error(
        format("the program uses kiln::mpi, and {} is missing. Install MPI, which on Debian is "
               "libopenmpi-dev and openmpi-bin, and build kiln again with -DKILN_MPI=ON.",
               archive.string()));
  }
  Words words = read_options(library_directory() / "kiln" / "mpi" / "link.rsp");
  words.insert(words.begin(), archive);
  return words;
}

}  // namespace kiln::kilnc
