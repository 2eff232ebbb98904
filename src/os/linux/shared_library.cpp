#include "os/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>

#include <algorithm>
#include <span>
#include <utility>

#include "kiln/error.hpp"
#include "os/linux/segments.hpp"

namespace kiln::os {
namespace {

using Note = ElfW(Nhdr);

/// The linker's digest of the library, if it left one.
std::string build_id(const dl_phdr_info& library) {
  for (const Segment& segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    const char* notes = reinterpret_cast<const char*>(library.dlpi_addr + segment.p_vaddr);
    const std::size_t alignment = std::max<std::size_t>(segment.p_align, alignof(Note));
    const auto aligned = [&](std::size_t at) { return (at + alignment - 1) & -alignment; };
    for (std::size_t at = 0; at + sizeof(Note) <= segment.p_memsz;) {
      const auto& note = *reinterpret_cast<const Note*>(notes + at);
      const std::size_t contents = aligned(at + sizeof note + note.n_namesz);
      if (note.n_type == NT_GNU_BUILD_ID) return {notes + contents, note.n_descsz};
      at = aligned(contents + note.n_descsz);
    }
  }
  return {};
}

std::string file_stamp(const char* path) {
  struct stat status{};
  if (stat(path, &status) != 0) return {};
  return path + (" " + std::to_string(status.st_size)) + " " +
         std::to_string(status.st_mtim.tv_sec) + "." + std::to_string(status.st_mtim.tv_nsec);
}

}  // namespace

std::string library_identity(const void* address) {
  std::string identity;
  with_segment_around(address, [&](const dl_phdr_info& library, const Segment& /*segment*/) {
    identity = build_id(library);
    if (identity.empty()) identity = file_stamp(library.dlpi_name);
  });
  return identity;
}

SharedLibrary::SharedLibrary(const std::string& path, std::string description)
    : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)), description_(std::move(description)) {
  if (handle_ != nullptr) return;
  throw BackendUnavailable(description_ + " could not be loaded: " + dlerror());
}

void* SharedLibrary::address_of(const char* symbol) const {
  if (void* address = dlsym(handle_, symbol)) return address;
  throw BackendUnavailable(description_ + " has no " + symbol +
                           ", so it is too old or not the right library");
}

}  // namespace kiln::os
