// What differs between the formats of object files. Each function gives the bytes of a changed
// copy.
#pragma once

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/ObjCopy/ConfigManager.h>

#include "kilnc/objects/object_file.hpp"

namespace kiln::kilnc {

inline constexpr llvm::StringLiteral clangs_section = ".llvmbc";
inline constexpr llvm::StringLiteral clangs_command_section = ".llvmcmd";
inline constexpr llvm::StringLiteral kilns_section = ".kiln.il";

struct ObjectFormat {
  llvm::file_magic magic;
  /// Null where no tool minds Clang's section.
  std::string (*hide_bitcode)(llvm::MemoryBufferRef object);
  std::string (*make_global)(llvm::MemoryBufferRef object, const Renamings& renamings);
};

extern const ObjectFormat coff_format, elf_format, wasm_format;

/// As llvm-objcopy.
std::string copy_object(llvm::MemoryBufferRef object, const llvm::objcopy::ConfigManager& changes);

}  // namespace kiln::kilnc
