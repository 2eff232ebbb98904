#pragma once

#include <link.h>

#include <cstdint>
#include <span>

namespace kiln::os {

using Segment = ElfW(Phdr);

/// Calls `visit` with the loaded file and its segment that have this address, if any does.
template <class Visit>
void with_segment_around(const void* address, Visit visit) {
  auto search = [&](const dl_phdr_info& file) {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - file.dlpi_addr;
    for (const Segment& segment : std::span(file.dlpi_phdr, file.dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || offset - segment.p_vaddr >= segment.p_memsz) continue;
      visit(file, segment);
      return 1;
    }
    return 0;
  };
  const auto call = [](dl_phdr_info* file, std::size_t /*size*/, void* state) {
    return (*static_cast<decltype(search)*>(state))(*file);
  };
  dl_iterate_phdr(call, &search);
}

}  // namespace kiln::os
