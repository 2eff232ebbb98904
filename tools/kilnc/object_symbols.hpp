#pragma once

#include <llvm/Support/MemoryBufferRef.h>

#include <map>
#include <string>

namespace kiln::kilnc {

using Renamings = std::map<std::string, std::string, std::less<>>;

/// A copy of an object file in which those local symbols are global and hidden, under their new
/// names.
std::string make_global(llvm::MemoryBufferRef object, const Renamings& renamings);

}  // namespace kiln::kilnc
