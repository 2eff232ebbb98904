// What kilnc reads and changes in object files, whatever their format.
#pragma once

#include <llvm/Support/MemoryBufferRef.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kiln::kilnc {

struct ObjectContents {
  /// Of each source file that kilnc compiled. Only a partial link has several.
  std::vector<std::string> bitcode;
  std::vector<std::string> strong;
  std::vector<std::string> weak;
  std::vector<std::string> needed;  ///< The undefined symbols that can pull in an archive's member.
  bool launches_kernels = false;
};

/// Nothing if the bytes are no object file, of a format.hpp or for link-time optimisation.
std::optional<ObjectContents> read_object(llvm::MemoryBufferRef bytes);

/// Moves the bitcode that Clang embedded to a section of kiln's own. Archivers would take the
/// original for input to link-time optimisation, and linkers would copy it into the program.
void hide_bitcode(const std::string& path);

using Renamings = std::map<std::string, std::string, std::less<>>;

/// A copy of an object file in which those local symbols are global and hidden, under their new
/// names. Throws if it cannot tell which symbol is meant.
std::string make_global(llvm::MemoryBufferRef object, const Renamings& renamings);

}  // namespace kiln::kilnc
