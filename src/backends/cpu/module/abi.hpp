// All that libkiln and its CPU module know of each other. Only C types cross, so that the two need
// not agree on a C++ library.
#pragma once

#include <cstdint>

extern "C" {

struct KilnCpuCode;

struct KilnCpuModule {
  std::uint32_t abi_version;  ///< Always first, so that any two versions can tell they differ.
  const char* compiler;       ///< Its name and version.
  const char* (*host_architecture)();

  /// Optimises LLVM IR text for the host and compiles it, from any thread. Sets `entry` to the
  /// function of that name. On failure it calls `report` with the reason, and returns null.
  KilnCpuCode* (*compile)(const char* text, const char* entry_name, void** entry,
                          void (*report)(void* context, const char* reason), void* context);
  void (*release)(KilnCpuCode* code);
};

/// The module's one exported symbol.
[[gnu::visibility("default")]] const KilnCpuModule* kiln_cpu_module();
}

namespace kiln::cpu {

/// Raise it with any change above, or to the LLVM that the printer's text needs.
inline constexpr std::uint32_t module_abi_version = 1;

}  // namespace kiln::cpu
