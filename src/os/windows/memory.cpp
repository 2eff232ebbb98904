#include "os/memory.hpp"

#include <malloc.h>

#include <cstdint>

#include "os/windows/win32.hpp"

namespace kiln::os {

void FreeAligned::operator()(std::byte* memory) const { _aligned_free(memory); }

AlignedBytes allocate_aligned(std::size_t bytes, std::size_t alignment) {
  return AlignedBytes(static_cast<std::byte*>(_aligned_malloc(bytes, alignment)));
}

void prefer_large_pages(void* /*start*/, std::size_t /*bytes*/) {}  // They need a privilege.

std::size_t address_limit() { return SIZE_MAX; }

std::span<std::byte> reserve(std::size_t bytes) {
  void* start = VirtualAlloc(nullptr, bytes, MEM_RESERVE, PAGE_READWRITE);
  return {static_cast<std::byte*>(start), start != nullptr ? bytes : 0};
}

bool commit(std::span<std::byte> reserved) {
  return VirtualAlloc(reserved.data(), reserved.size(), MEM_COMMIT, PAGE_READWRITE) != nullptr;
}

bool make_executable(std::span<std::byte> committed) {
  DWORD earlier = 0;
  return VirtualProtect(committed.data(), committed.size(), PAGE_EXECUTE_READ, &earlier) != 0 &&
         FlushInstructionCache(GetCurrentProcess(), committed.data(), committed.size()) != 0;
}

void release(std::span<std::byte> pages) { VirtualFree(pages.data(), 0, MEM_RELEASE); }

std::span<const std::byte> segment_around(const void* address) {
  const auto* base = reinterpret_cast<const std::byte*>(module_around(address));
  if (base == nullptr) return {};
  const auto* headers = reinterpret_cast<const IMAGE_NT_HEADERS*>(
      base + reinterpret_cast<const IMAGE_DOS_HEADER*>(base)->e_lfanew);
  const auto offset = static_cast<DWORD>(static_cast<const std::byte*>(address) - base);
  for (const IMAGE_SECTION_HEADER& section :
       std::span(IMAGE_FIRST_SECTION(headers), headers->FileHeader.NumberOfSections)) {
    if (offset - section.VirtualAddress < section.Misc.VirtualSize)
      return {base + section.VirtualAddress, section.Misc.VirtualSize};
  }
  return {};
}

}  // namespace kiln::os
