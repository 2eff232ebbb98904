#include "runtime/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>

#include <algorithm>
#include <span>
#include <utility>

#include "kiln/error.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

using Segment = ElfW(Phdr);
using Note = ElfW(Nhdr);

/// The linker's digest of the library, if it left one.
std::string build_id(const dl_phdr_info& library) {
  for (const Segment& segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    const char* notes = reinterpret_cast<const char*>(library.dlpi_addr + segment.p_vaddr);
    const std::size_t alignment = std::max<std::size_t>(segment.p_align, alignof(Note));
    for (std::size_t at = 0; at + sizeof(Note) <= segment.p_memsz;) {
      const auto& note = *reinterpret_cast<const Note*>(notes + at);
      const std::size_t contents = round_up(at + sizeof note + note.n_namesz, alignment);
      if (note.n_type == NT_GNU_BUILD_ID) return {notes + contents, note.n_descsz};
      at = round_up(contents + note.n_descsz, alignment);
    }
  }
  return {};
}

std::string file_stamp(const char* path) {
  struct stat status{};
  if (stat(path, &status) != 0) return {};
  return format("{} {} {}.{}", path, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

bool holds(const dl_phdr_info& library, const void* address) {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - library.dlpi_addr;
  return std::ranges::any_of(
      std::span(library.dlpi_phdr, library.dlpi_phnum), [&](const Segment& segment) {
        return segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz;
      });
}

}  // namespace

std::string library_identity(const void* address) {
  struct Search {
    const void* address;
    std::string identity{};
  } search{address};
  const auto visit = [](dl_phdr_info* library, std::size_t /*size*/, void* state) {
    auto& [sought, identity] = *static_cast<Search*>(state);
    if (!holds(*library, sought)) return 0;
    identity = build_id(*library);
    if (identity.empty()) identity = file_stamp(library->dlpi_name);
    return 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.identity;
}

SharedLibrary::SharedLibrary(const std::string& path, std::string description)
    : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)), description_(std::move(description)) {
  if (handle_ != nullptr) return;
  throw BackendUnavailable(format("{} could not be loaded: {}", description_, dlerror()));
}

void* SharedLibrary::address_of(const char* symbol) const {
  if (void* address = dlsym(handle_, symbol)) return address;
  throw BackendUnavailable(
      format("{} has no {}, so it is too old or not the right library", description_, symbol));
}

}  // namespace kiln::runtime
