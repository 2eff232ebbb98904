// All that kilnc knows of object formats.
#pragma once

#include <llvm/Support/MemoryBufferRef.h>

#include <optional>
#include <string>
#include <vector>

namespace kiln::kilnc {

struct ObjectContents {
  std::string bitcode;  ///< Empty unless kilnc compiled it.
  std::vector<std::string> strong;
  std::vector<std::string> weak;
  std::vector<std::string> needed;  ///< The undefined symbols that can pull in an archive's member.
  bool launches_kernels = false;
};

/// Nothing if the bytes are not an object file, be it ELF, Wasm or for link-time optimisation.
std::optional<ObjectContents> read_object(llvm::MemoryBufferRef bytes);

/// Moves the bitcode that Clang embedded to a section of kiln's own. Archivers would take the
/// original for input to link-time optimisation, and linkers would copy it into the program. Wasm's
/// tools do neither, so there it stays.
void hide_bitcode(const std::string& path);

}  // namespace kiln::kilnc
