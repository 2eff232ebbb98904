// All that libkiln and its CPU module know of each other. Only C types cross, so that the two need
// not agree on a C++ library.
#pragma once

#include <cstddef>
#include <cstdint>

extern "C" {

struct KilnCpuCode;

struct KilnCpuModule {
  std::uint32_t abi_version;  ///< Always first, so that any two versions can tell they differ.
  const char* compiler;       ///< Its name and version.
  const char* (*host_architecture)();
  const char* (*host_features)();  ///< Of the processor, all that code may depend on.

  // Any thread may call these. On failure they give `take` the reason, and return false or null.
  using Take = void (*)(void* context, const char* bytes, std::size_t size);

  /// Optimises LLVM IR text for the host, and gives `take` an object file.
  bool (*compile)(const char* text, Take take, void* context);
  /// Links such a file into the process, and sets `entry` to the function of that name.
  KilnCpuCode* (*load)(const char* object, std::size_t size, const char* entry_name, void** entry,
                       Take take, void* context);
  void (*release)(KilnCpuCode* code);
};

/// The module's one exported symbol.
[[gnu::visibility("default")]] const KilnCpuModule* kiln_cpu_module();
}

namespace kiln::cpu {

/// Raise it with any change above, or to the LLVM that the printer's text needs.
inline constexpr std::uint32_t module_abi_version = 2;

}  // namespace kiln::cpu
