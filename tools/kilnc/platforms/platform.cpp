#include "kilnc/platforms/platform.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <stdexcept>

#include "kilnc/platforms/compilers.hpp"
#include "kilnc/system.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {

namespace fs = std::filesystem;
using llvm::StringRef;

Platform find_platform(const CommandLine& command) {
  const std::string banner = ask(command.compiler, {"--version", "-Wno-version-check"});
  return banner.starts_with("emcc ") ? find_browser(command) : find_desktop(command);
}

std::string wrapping(const Words& functions) { return "-Wl,--wrap=" + join(functions, ",--wrap="); }

Words mirror_allocator(const CommandLine& command, const Platform& platform,
                       bool has_own_operator_new) {
  Words words{platform.library.part("mirror_malloc.o"),
              wrapping({"malloc", "calloc", "realloc", "strdup", "free"}),
              wrapping(platform.aligned_allocators)};
  // These sanitizers have operators that nothing may replace.
  const Words sanitizers = command.options([](std::string_view name) {
    return name.starts_with("-fsanitize=") &&
           (StringRef(name).contains("thread") || StringRef(name).contains("memory"));
  });
  if (!has_own_operator_new && !platform.links_operator_new && sanitizers.empty())
    words.push_back(platform.library.part("mirror_new.o"));
  return words;
}

Words mpi_libraries(const Platform& platform) {
  if (platform.is_browser) throw std::runtime_error("a page cannot use kiln::mpi");
  if (!platform.library.is_native())
    throw std::runtime_error(format("kiln::mpi has no library for {}", platform.library.name));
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
