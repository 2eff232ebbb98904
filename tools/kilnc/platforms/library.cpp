#include "kilnc/platforms/library.hpp"

#include <llvm/TargetParser/Triple.h>

#include <stdexcept>

#include "kilnc/system.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

namespace fs = std::filesystem;

fs::path existing(const fs::path& path, const Library& library) {
  if (exists(path)) return path;
  if (library.is_native())
    throw std::runtime_error(format("{} is missing. Install kiln again.", path.string()));
  const bool is_browser = library.name == "browser";
  throw std::runtime_error(
      format("this kiln cannot build for {}, since {} is missing. Build kiln {} too, and install "
             "that in the same place: docs/{}.md says how.",
             is_browser ? "the browser" : library.name, path.string(),
             is_browser ? "with Emscripten" : "for that", is_browser ? "browser" : "platforms"));
}

}  // namespace

Library Library::of(const std::string& triple, bool has_libcxx) {
  const llvm::Triple target(llvm::Triple::normalize(triple));
  if (target.isWasm()) return {};
  const bool is_x86 = target.getArch() == llvm::Triple::x86_64 && !target.isX32();
  const bool is_arm = target.getArch() == llvm::Triple::aarch64;
  const bool is_linux = target.isOSLinux() && !target.isMusl() && !target.isAndroid();
  if (!(is_linux && (is_x86 || is_arm)) && !(target.isWindowsGNUEnvironment() && is_x86)) {
    throw std::runtime_error(
        format("kiln does not run on {}. It runs on Linux with glibc, on x86-64 and Arm64, and on "
               "Windows with MinGW, on x64",
               triple));
  }
  return {format("{}-{}{}", is_linux ? "linux" : "windows", is_x86 ? "x86_64" : "arm64",
                 has_libcxx ? "-libc++" : "")};
}

bool Library::is_native() const { return name == KILN_PLATFORM; }

fs::path Library::archive() const {
  return is_native() ? library_directory() / "libkiln.a" : part("libkiln.a");
}

fs::path Library::part(const std::string& file) const {
  return existing(library_directory() / "kiln" / (is_native() ? "" : name) / file, *this);
}

std::string Library::module_directory() const {
  return name.starts_with(KILN_PLATFORM) ? library_directory().string() : "";
}

}  // namespace kiln::kilnc
